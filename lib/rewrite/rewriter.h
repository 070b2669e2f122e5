// Makes all of a pass's edits to a graph, and alone decides what a replacement inherits: name,
// metadata, sharding, control edges and place in the schedule.

#pragma once

#include "lib/ir/module.h"
#include "lib/ir/side_effects.h"
#include "lib/rewrite/builder.h"

namespace hlo {

struct ReplaceOptions {
  // Decline if both instructions have a sharding and the two differ.
  bool sharding_safe = false;
};

// Edits one computation. Making one is cheap.
class Rewriter : public Builder {
 public:
  // All rewriters of one run of a pass share `effects`.
  Rewriter(Computation& computation, SideEffects& effects)
      : Builder(computation), effects_(&effects) {}

  SideEffects& effects() const { return *effects_; }

  // Gives the new `instruction` the metadata, statistics and frontend attributes of `source`, and
  // its sharding and backend config where they fit. Returns `instruction`.
  Instruction* Derive(Instruction* instruction, const Instruction& source);

  // A copy of `original`, which may be in another computation, on `operands` and without control
  // edges. A fusion, custom call or async start gets copies of its callees.
  Instruction* Clone(const Instruction& original, InstructionSpan operands);

  // Makes `replacement` take over from `old_value`, whose shape is compatible, and prunes that.
  // `replacement` may be new or may have been there all along. It inherits what it lacks, and every
  // ordering that `old_value` had is kept.
  //
  // Returns false, having changed nothing, if that cannot be done: `old_value` is opaque, the
  // shardings conflict, or the graph would become invalid.
  bool Replace(Instruction* old_value, Instruction* replacement, ReplaceOptions options = {});

  // Makes the users of `old_value` use `replacement`, and makes that the root in its place. Only
  // the origin is inherited, and `old_value` stays.
  void Redirect(Instruction* old_value, Instruction* replacement);

  // Removes a dead instruction. What it ordered through control edges stays ordered.
  void Remove(Instruction* instruction);

  // Removes a dead instruction, then the operands that this leaves dead, and so on. An operand with
  // a side effect or a control edge stays, as does a parameter of an unfused computation.
  void Prune(Instruction* instruction);

 private:
  SideEffects* effects_;
};

}  // namespace hlo
