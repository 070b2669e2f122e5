// Converts the operands of a dot or a convolution to its result type, where that is at least as
// wide as theirs: for targets that multiply in one type only.

#include "lib/rewrite/editor.h"
#include "lib/types/float_format.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

bool NeedsUpcast(const Instruction& product) {
  if (product.operand(1)->shape().is_tuple()) return false;  // A sparse kernel.
  const ElementType result = product.element_type();
  const ElementType lhs = product.operand(0)->element_type();
  const ElementType rhs = product.operand(1)->element_type();
  return (lhs != result || rhs != result) && WiderType(WiderType(lhs, rhs), result) == result;
}

void UpcastOperands(Instruction& product, Rewriter& b) {
  for (const int i : {0, 1}) {
    Instruction* operand = product.operand(i);
    const Shape shape = operand->shape().WithElementType(product.element_type());
    if (shape == operand->shape()) continue;
    product.SetOperand(i, b.Derive(b.Add({Opcode::kConvert, shape, {operand}}), product));
  }
}

PassResult RunOperandUpcaster(Module& module, const PassContext& context) {
  Editor editor(module, context);
  editor.ForEach({{Opcode::kDot, Opcode::kConvolution}}, NeedsUpcast,
                 [&editor](Instruction& product) {
                   UpcastOperands(product, editor.At(product));
                   editor.NoteChange();
                 });
  return editor.Finish();
}

}  // namespace

PassInfo DescribeOperandUpcaster() {
  return DescribePass("operand_upcaster",
                      "Widens the operands of dots and convolutions to the result's type.",
                      RunOperandUpcaster);
}

}  // namespace hlo
