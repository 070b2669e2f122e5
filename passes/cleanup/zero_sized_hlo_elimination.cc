// Replaces arrays that have no elements by constants, so that what computed them can go.

#include "lib/analysis/conventions.h"
#include "lib/rewrite/editor.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

bool IsZeroSized(const Instruction& instruction) {
  const Shape& shape = instruction.shape();
  return shape.element_count() == 0 && shape.is_array() && !shape.is_dynamic() &&
         !instruction.Is(Opcode::kConstant);
}

bool HasZeroSized(const Module& module) {
  for (const Computation* computation : module.computations()) {
    for (const Instruction* instruction : computation->instructions()) {
      if (IsZeroSized(*instruction)) return true;
    }
  }
  return false;
}

bool MayBecomeConstant(const Instruction& x, Editor& editor) {
  if (!IsZeroSized(x) || x.has_control_edges() || x.is_opaque()) return false;
  if (editor.HasRunTimeSize(x) || (editor.after_backend() && NeedsOwnBuffer(x))) return false;
  // An async wrapper may hold a constant only as its root, which then has no use for the others.
  const Computation& parent = *x.parent();
  if (parent.async_start() != nullptr && !x.is_root() &&
      !MayBecomeConstant(*parent.root(), editor)) {
    return false;
  }
  if (x.Is(Opcode::kParameter)) return !x.is_dead();
  return !editor.effects().Has(x) ||
         (x.Is(Opcode::kCustomCall) &&
          x.Get(attr::kCustomCallTarget) == "xla.sdy.LocalToGlobalShape");
}

PassResult RunZeroSizedHloElimination(Module& module, const PassContext& context) {
  if (!HasZeroSized(module)) return false;
  Editor editor(module, context);
  const auto may_become_constant = [&](const Instruction& x) {
    return MayBecomeConstant(x, editor);
  };
  editor.ForEach({.async_wrappers = true}, may_become_constant, [&](Instruction& x) {
    Instruction* constant = editor.At(x).Constant(Literal::Zeros(x.shape()));
    if (editor.NoteChange(x.Is(Opcode::kParameter))) {
      editor.At(x).Redirect(&x, constant);
    } else {
      editor.ReplaceAsIs(x, constant);
    }
  });
  return editor.Finish();
}

}  // namespace

PassInfo DescribeZeroSizedHloElimination() {
  return DescribePass("zero_sized_hlo_elimination",
                      "Replaces arrays that have no elements by constants.",
                      RunZeroSizedHloElimination)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
