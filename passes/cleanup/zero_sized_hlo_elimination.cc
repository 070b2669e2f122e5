// Replaces arrays that have no elements by constants, so that what computed them can go.

#include <algorithm>

#include "lib/analysis/conventions.h"
#include "lib/analysis/run_time_sizes.h"
#include "lib/ir/walk.h"
#include "lib/rewrite/rewriter.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

bool IsZeroSized(const Instruction* instruction) {
  const Shape shape = instruction->shape();
  return shape.is_array() && shape.element_count() == 0 && !shape.is_dynamic() &&
         !instruction->Is(Opcode::kConstant);
}

struct ZeroSizedFacts {
  SideEffects effects;
  RunTimeSizes sizes;
  bool after_backend;
};

bool MayBecomeConstant(const Instruction& instruction, ZeroSizedFacts& facts) {
  if (facts.sizes.Affect(instruction)) return false;
  if (facts.after_backend && NeedsOwnBuffer(instruction)) return false;
  if (instruction.has_control_edges() || instruction.is_opaque()) return false;
  if (instruction.Is(Opcode::kParameter)) return !instruction.is_dead();
  return !facts.effects.Has(instruction) ||
         (instruction.Is(Opcode::kCustomCall) &&
          instruction.Get(attr::kCustomCallTarget) == "xla.sdy.LocalToGlobalShape");
}

bool EliminateZeroSized(Computation& computation, ZeroSizedFacts& facts) {
  if (std::ranges::none_of(computation.instructions(), IsZeroSized)) return false;
  // An async wrapper may hold a constant only as its root.
  if (computation.async_start() != nullptr &&
      !(IsZeroSized(computation.root()) && MayBecomeConstant(*computation.root(), facts))) {
    return false;
  }

  Rewriter rewriter(computation, facts.effects);
  bool changed = false;
  for (Instruction* instruction : PostOrder(computation)) {
    if (instruction->is_removed() || !IsZeroSized(instruction)) continue;
    if (!MayBecomeConstant(*instruction, facts)) continue;
    rewriter.BuildFor(instruction);
    Instruction* constant = rewriter.Constant(Literal::Zeros(instruction->shape()));
    if (instruction->Is(Opcode::kParameter)) {
      rewriter.Redirect(instruction, constant);
    } else if (!rewriter.Replace(instruction, constant)) {
      rewriter.DiscardUnused();
      continue;
    }
    changed = true;
  }
  return changed;
}

PassResult RunZeroSizedHloElimination(Module& module, const PassContext& context) {
  ZeroSizedFacts facts = {{}, RunTimeSizes(module), IsAfterBackend(module)};
  bool changed = false;
  for (Computation* computation : CalleesFirstOrder(module)) {
    if (computation->is_fused() || !context.Includes(*computation)) continue;
    changed |= EliminateZeroSized(*computation, facts);
  }
  return changed;
}

}  // namespace

PassInfo DescribeZeroSizedHloElimination() {
  return DescribePass("zero_sized_hlo_elimination",
                      "Replaces arrays that have no elements by constants.",
                      RunZeroSizedHloElimination)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
