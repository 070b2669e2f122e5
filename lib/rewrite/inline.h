// Replaces one call by a copy of its callee.

#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "lib/ir/module.h"
#include "lib/ir/side_effects.h"
#include "lib/rewrite/call_context.h"
#include "lib/rewrite/rewriter.h"
#include "lib/rewrite/splice.h"
#include "lib/support/status.h"

namespace hlo {

// From every instruction of a callee to its copy, or for a parameter to the call's operand.
using InlinedInstructions = absl::flat_hash_map<const Instruction*, Instruction*>;

// Inlines `call` whatever its attributes say, and fails on any other opcode. The callee stays in
// the module, and its dead code is copied too: `dce` removes both. Schedules are brought up to date
// by Module::Compact, as after any edit.
absl::StatusOr<InlinedInstructions> InlineCall(Instruction& call);
// For a pass, which has `effects` already.
absl::StatusOr<InlinedInstructions> InlineCall(Instruction& call, SideEffects& effects);

// Inlines many calls of one module, and shares work between them. A computation that has been
// inlined must not change while this lives.
class Inliner {
 public:
  using Observer = absl::FunctionRef<void(const Instruction& original, Instruction* counterpart)>;

  explicit Inliner(Module& module, MetadataTiming timing = MetadataTiming::kAtOnce)
      : context_(module, timing) {}

  // `call` is a call that is not opaque, and `rewriter` edits its computation. `observe` sees each
  // instruction of the callee before the call is replaced.
  void Inline(Instruction& call, Rewriter& rewriter, Observer observe);
  // The same without an observer. If nothing else calls the callee, that may be used up and removed
  // from the module, which is faster than copying it.
  void InlineAndConsume(Instruction& call, Rewriter& rewriter);

 private:
  InstructionSpan OrderOf(Computation& callee);
  void CopyBody(Instruction& call, Splice& splice, SideEffects& effects);
  void ReplaceCall(Instruction& call, Instruction* result, Rewriter& rewriter);

  CallContext context_;
  absl::flat_hash_map<const Computation*, std::vector<Instruction*>> orders_;
};

// Gives `instruction` those of the frontend attributes of `call` that ask for fusion, unless it has
// them. Inlining does this for all that can be fused.
void InheritFusionRequests(const Instruction& call, Instruction& instruction);

}  // namespace hlo
