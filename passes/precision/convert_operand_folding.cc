// Lets a dot or a convolution read the narrow source of a convert that loses nothing. This is the
// reverse of operand_upcaster.

#include <algorithm>
#include <vector>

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

// Which operand types XLA compiles together: a dot is freer than a convolution.
bool MayMix(const Instruction& product, ElementType a, ElementType b) {
  if (a == b) return true;
  if (std::min(StoredBits(a), StoredBits(b)) < 8) return false;
  return product.Is(Opcode::kDot) || ConversionIsLossless(a, b) || ConversionIsLossless(b, a);
}

void FoldConvertedOperands(Instruction& product, Editor& editor) {
  if (!product.operand(0)->shape().is_array() || !product.operand(1)->shape().is_array()) return;
  if (product.Has(attr::kDotAlgorithm)) return;  // That names the types of the operands.
  Values narrow;
  std::vector<ElementType> types;
  for (Instruction* operand : product.operands().first(2)) {
    // Otherwise it is the operand that makes the sum so wide.
    if (!ConversionIsLossless(operand->element_type(), product.element_type())) return;
    narrow.push_back(BeforeWidening(*operand, kMaxStepsToConvert, editor));
    types.push_back(narrow.back().is_null() ? operand->element_type() : narrow.back().type());
  }
  if (!MayMix(product, types[0], types[1])) return;
  for (const int i : {0, 1}) {
    if (!narrow[i].is_null()) editor.ReplaceOperand(product, i, narrow[i]);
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
