// Replaces arrays that have no elements by constants, so that what computed them can go.

#include <algorithm>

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

bool MayBecomeConstant(const Instruction& instruction, SideEffects& effects) {
  if (instruction.has_control_edges() || instruction.is_opaque()) return false;
  if (instruction.Is(Opcode::kParameter)) return !instruction.is_dead();
  return !effects.Has(instruction) ||
         (instruction.Is(Opcode::kCustomCall) &&
          instruction.Get(attr::kCustomCallTarget) == "xla.sdy.LocalToGlobalShape");
}

bool EliminateZeroSized(Computation& computation, SideEffects& effects) {
  if (std::ranges::none_of(computation.instructions(), IsZeroSized)) return false;
  // An async wrapper may hold a constant only as its root.
  if (computation.async_start() != nullptr &&
      !(IsZeroSized(computation.root()) && MayBecomeConstant(*computation.root(), effects))) {
    return false;
  }

  Rewriter rewriter(computation, effects);
  bool changed = false;
  for (Instruction* instruction : PostOrder(computation)) {
    if (instruction->is_removed() || !IsZeroSized(instruction)) continue;
    if (!MayBecomeConstant(*instruction, effects)) continue;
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
  SideEffects effects;
  bool changed = false;
  for (Computation* computation : CalleesFirstOrder(module)) {
    if (computation->is_fused() || !context.Includes(*computation)) continue;
    changed |= EliminateZeroSized(*computation, effects);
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
