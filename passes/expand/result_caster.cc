// Computes a dot or a convolution in the type of its operands, where that is wider than its result
// type, and converts afterwards.

#include "lib/types/float_format.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

ElementType WiderOperandType(const Instruction& product) {
  return WiderType(product.operand(0)->element_type(), product.operand(1)->element_type());
}

bool NarrowsItsResult(const Instruction& product) {
  if (product.operand(1)->shape().is_tuple()) return false;  // A sparse kernel.
  return WiderType(WiderOperandType(product), product.element_type()) != product.element_type();
}

Instruction* CastResult(Instruction& product, Rewriter& b) {
  Operation wide = product.operation();
  wide.shape = product.shape().WithElementType(WiderOperandType(product));
  Instruction* exact = b.Variant(product, wide);
  // The origin belongs to the rounded value.
  if (exact->annotations().origin) exact->mutable_annotations().origin = {};
  return b.Add({Opcode::kConvert, product.shape(), {exact}});
}

PassResult RunResultCaster(Module& module, const PassContext& context) {
  return Expander{.matches = NarrowsItsResult,
                  .expand = CastResult,
                  .opcodes = {Opcode::kDot, Opcode::kConvolution}}
      .Run(module, context);
}

}  // namespace

PassInfo DescribeResultCaster() {
  return DescribePass("result_caster",
                      "Computes dots and convolutions in their operands' wider type.",
                      RunResultCaster);
}

}  // namespace hlo
