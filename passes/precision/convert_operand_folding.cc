// Lets a dot or a convolution read the narrow source of a convert that loses nothing. This is the
// reverse of operand_upcaster.

#include "lib/analysis/conventions.h"
#include "lib/build/build.h"
#include "lib/infer/layouts.h"
#include "lib/rewrite/editor.h"
#include "lib/types/float_format.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

constexpr int kMaxStepsToConvert = 8;

// `x` in the type that it was widened from; null if it was not.
Value BeforeWidening(Instruction& x, int steps_left, Editor& editor) {
  if (x.is_opaque() || x.has_control_edges() || IsPinned(x) || x.operand_count() == 0) return {};
  Instruction& source = *x.operand(0);
  if (editor.after_backend() && MayBeOverwritten(source)) return {};
  const ElementType from = source.element_type();
  switch (x.opcode()) {
    case Opcode::kConvert: {
      const bool is_number = (IsInteger(from) || IsFloat(from)) && !IsComplex(x.element_type());
      return is_number && from != x.element_type() && ConversionIsLossless(from, x.element_type())
                 ? &source
                 : nullptr;
    }
    case Opcode::kDynamicSlice:
    case Opcode::kGather:
    case Opcode::kReshape:
    case Opcode::kSlice:
    case Opcode::kTranspose: {
      if (steps_left == 0 || from != x.element_type()) return {};
      Values operands = OperandsOf(x);
      operands[0] = BeforeWidening(source, steps_left - 1, editor);
      if (operands[0].is_null()) return {};
      return ApplyLike(x, operands, Retyped(x.shape(), operands[0].type()));
    }
    default:
      return {};
  }
}

void FoldConvertedOperands(Instruction& product, Editor& editor) {
  if (product.Has(attr::kDotAlgorithm)) return;  // That names the types of the operands.
  for (const int i : {0, 1}) {
    const Value narrow = BeforeWidening(*product.operand(i), kMaxStepsToConvert, editor);
    if (!narrow.is_null()) editor.ReplaceOperand(product, i, narrow);
  }
}

PassResult RunConvertOperandFolding(Module& module, const PassContext& context) {
  Editor editor(module, context);
  editor.ForEach({{Opcode::kDot, Opcode::kConvolution}},
                 [&](Instruction& product) { FoldConvertedOperands(product, editor); });
  return editor.Finish();
}

}  // namespace

PassInfo DescribeConvertOperandFolding() {
  return DescribePass("convert_operand_folding",
                      "Lets dots and convolutions read through widening converts.",
                      RunConvertOperandFolding)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
