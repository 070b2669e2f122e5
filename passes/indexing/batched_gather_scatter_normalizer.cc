// Removes the batching dimensions of gathers and scatters, by adding them to the index vectors.

#include "lib/build/indexing.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

bool HasBatchingDimensions(const Instruction& instruction) {
  return instruction.Has(attr::kOperandBatchingDims) || instruction.Has(attr::kInputBatchingDims);
}

Value WithoutBatchingDimensions(const Instruction& batched) {
  const IndexedWindows windows(batched);
  if (batched.Is(Opcode::kGather)) {
    return Gather(batched.operand(0), windows.indices(), windows.dimensions(),
                  batched.Get(attr::kSliceSizes), windows.flags());
  }
  return Scatter(windows.operands(), windows.indices(), windows.updates(), windows.dimensions(),
                 batched.callee(), windows.flags());
}

PassResult RunBatchedGatherScatterNormalizer(Module& module, const PassContext& context) {
  const Expander expander{.matches = HasBatchingDimensions,
                          .opcodes = {Opcode::kGather, Opcode::kScatter},
                          .lower = WithoutBatchingDimensions};
  return expander.Run(module, context);
}

}  // namespace

PassInfo DescribeBatchedGatherScatterNormalizer() {
  return DescribePass("batched_gather_scatter_normalizer",
                      "Removes the batching dimensions of gathers and scatters.",
                      RunBatchedGatherScatterNormalizer)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
