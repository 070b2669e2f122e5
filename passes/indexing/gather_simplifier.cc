// Brings each gather into one form: indices [n, k], nothing collapsed, result [n, slice sizes...].

#include "lib/build/indexing.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

Value SimplifyGather(const Instruction& gather) {
  const IndexDimensions given = IndexDimensions::Of(gather);
  const IntSpan slice_sizes = gather.Get(attr::kSliceSizes);
  if (gather.operand(1)->shape().rank() == 2 && given.vector_dimension == 1 &&
      IntSpan(given.window) == IntSpan(Sequence(1, 1 + std::ssize(slice_sizes)))) {
    return {};
  }
  if (Product(slice_sizes) == 0) return Splat(gather.shape(), 0);
  const IndexedWindows windows(gather);
  return windows.FromRows(Gather(gather.operand(0), windows.vectors(), windows.RowDimensions(),
                                 slice_sizes, windows.flags()));
}

PassResult RunGatherSimplifier(Module& module, const PassContext& context) {
  return Lower(module, context, {Opcode::kGather}, SimplifyGather);
}

}  // namespace

PassInfo DescribeGatherSimplifier() {
  return DescribePass("gather_simplifier",
                      "Brings gathers into one form, with reshapes around them.",
                      RunGatherSimplifier)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
