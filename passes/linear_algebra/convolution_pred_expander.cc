// Computes a convolution of preds in f16, where a count of matches is not zero if there is any.

#include <algorithm>

#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

bool IsAllPreds(const Instruction& convolution) {
  const auto is_pred = [](const Instruction* x) { return x->element_type() == ElementType::kPred; };
  return is_pred(&convolution) && std::ranges::all_of(convolution.operands(), is_pred);
}

Instruction* ConvolveInF16(Instruction& convolution, Rewriter& b) {
  Instruction* x = b.Convert(convolution.operand(0), ElementType::kF16);
  Instruction* counts =
      b.Clone(convolution, {x, b.Convert(convolution.operand(1), ElementType::kF16)});
  counts->set_shape(convolution.shape().WithElementType(ElementType::kF16));
  return b.Convert(counts, ElementType::kPred);
}

PassResult RunConvolutionPredExpander(Module& module, const PassContext& context) {
  return Expander{.matches = IsAllPreds, .expand = ConvolveInF16, .opcodes = {Opcode::kConvolution}}
      .Run(module, context);
}

}  // namespace

PassInfo DescribeConvolutionPredExpander() {
  return DescribePass("convolution-pred-expander", "Computes convolutions of preds in f16.",
                      RunConvolutionPredExpander)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
