// Makes all of a pass's edits to a graph, and alone decides what a replacement inherits: name,
// metadata, sharding, control edges and place in the schedule.

#pragma once

#include "lib/ir/module.h"
#include "lib/ir/side_effects.h"
#include "lib/rewrite/builder.h"
#include "lib/rewrite/prune.h"

namespace hlo {

struct Target;

struct ReplaceOptions {
  // Decline if both instructions have a sharding and the two differ.
  bool sharding_safe = false;
  // XLA's relay mode: control predecessors pass to the replacement alone, and the prune is
  // bridging. By default they also pass to whatever was built for the old value and reads older
  // values.
  bool relay = false;
  // Remove the old value, but not the operands that this leaves dead.
  bool keep_operands = false;
  // Allow any shape. The caller sees to the users.
  bool any_shape = false;
};

// Edits one computation. Making one is cheap.
//
// An edit can remove more than it was given, and can make the parameters of a fused computation
// anew. So a loop over a list of instructions checks is_removed(). An async wrapper may hold only
// one operation: do not build in one.
class Rewriter : public Builder {
 public:
  // All rewriters of one run of a pass share `effects`.
  Rewriter(Computation& computation, SideEffects& effects)
      : Builder(computation), effects_(&effects) {}

  SideEffects& effects() const { return *effects_; }
  // From now on, what `target` allows is not replaced by new instructions that it does not.
  void KeepWithin(const Target* target) { target_ = target; }

  // Gives the new `instruction` the metadata, statistics and frontend attributes of `source`, and
  // its sharding and backend config where they fit. Returns `instruction`.
  Instruction* Derive(Instruction* instruction, const Instruction& source);

  // A copy of `original`, which may be in another computation, on `operands` and without control
  // edges. A fusion, custom call or async start gets copies of its callees.
  Instruction* Clone(const Instruction& original, InstructionSpan operands);

  // Adds `operation`, whose shape is given, with the metadata and annotations of `original`. The
  // variant of `x` is named `x.clone`, that of `x.clone` is `x.clone2`, and so on.
  Instruction* Variant(const Instruction& original, const Operation& operation);

  // Makes `replacement` take over from `old_value`, whose shape is compatible, and prunes that.
  // `replacement` may be new or may have been there all along. It inherits what it lacks, and every
  // ordering that `old_value` had is kept. It must not depend on a user or a control successor of
  // `old_value`.
  //
  // Returns false, having changed nothing, if that cannot be done: `old_value` is opaque, the
  // shardings conflict, a `bitcast` would read another layout, the control edges would multiply,
  // the graph would become invalid, or it would leave the target.
  bool Replace(Instruction* old_value, Instruction* replacement, ReplaceOptions options = {});
  // Whether Replace would succeed.
  bool CanReplace(const Instruction& old_value, const Instruction& replacement,
                  ReplaceOptions options = {}) const;

  // Makes the users of `old_value` use `replacement`, and makes that the root in its place. Only
  // the origin is inherited, and `old_value` stays. A fusion among the users has its repeated
  // operands merged.
  void Redirect(Instruction* old_value, Instruction* replacement);

  // Gives `replacement` the control edges of `old_value`, as Replace does. Call it before Redirect.
  void RelayControlEdges(Instruction* old_value, Instruction* replacement);

  // RelayControlEdges, Redirect and Remove. Unlike Replace, it checks nothing, prunes nothing and
  // hands on no annotation.
  void Substitute(Instruction* old_value, Instruction* replacement);

  // Removes a dead instruction. What it ordered through control edges stays ordered.
  void Remove(Instruction* instruction);

  // Removes a dead instruction, then the operands that this leaves dead, and so on. An operand with
  // a side effect or a control edge stays, as does a parameter of an unfused computation.
  // Returns whether it removed anything; prune.h has the details.
  bool Prune(Instruction* instruction, PruneOptions options = {});

  // Removes what was built for the current source and is not used, as after a declined Replace.
  void DiscardUnused();

 private:
  void OrderBuiltAfterPredecessors(const Instruction& old_value);
  bool LeavesTarget(const Instruction& old_value, const Instruction& replacement) const;

  SideEffects* effects_;
  const Target* target_ = nullptr;
  uint32_t first_new_id_ = computation().id_bound();  // Since the last replacement.
};

}  // namespace hlo
