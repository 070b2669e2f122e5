// Gives a dynamic slice or update in the old form, with one vector of starts, a scalar for each.

#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

Value SplitStarts(const Instruction& instruction) {
  Values operands = OperandsOf(instruction);
  const Value starts = operands.back();
  const size_t arrays = instruction.Is(Opcode::kDynamicSlice) ? 1 : 2;
  if (operands[0].shape().is_scalar()) return operands[arrays - 1];
  if (operands.size() != arrays + 1 || starts.rank() != 1) return {};
  operands.pop_back();
  for (int64_t d = 0; d < starts.size(0); ++d) {
    operands.push_back(Reshape(SliceIn(starts, 0, {d, d + 1}), {}));
  }
  return ApplyLike(instruction, operands, instruction.shape());
}

PassResult RunDynamicIndexSplitter(Module& module, const PassContext& context) {
  return Lower(module, context, {Opcode::kDynamicSlice, Opcode::kDynamicUpdateSlice}, SplitStarts);
}

}  // namespace

PassInfo DescribeDynamicIndexSplitter() {
  return DescribePass("dynamic-index-splitter",
                      "Splits a dynamic slice's vector of starts into scalars.",
                      RunDynamicIndexSplitter)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
