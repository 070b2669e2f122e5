// Brings each scatter into one form: the index vector last, at most one scatter dimension, which
// leads the updates, and nothing inserted.

#include "lib/build/indexing.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

Value SimplifyScatter(const Instruction& scatter) {
  const IndexDimensions given = IndexDimensions::Of(scatter);
  const int64_t index_rank = scatter.operand(scatter.operand_count() / 2)->shape().rank();
  if (index_rank <= 2 && given.vector_dimension == index_rank - 1 && !Contains(given.window, 0) &&
      given.collapsed.empty() && given.operand_batching.empty()) {
    return {};
  }
  const IndexedWindows windows(scatter);
  if (scatter.operand(0)->shape().element_count() == 0) {
    return PackLike(scatter.shape(), Unpack(windows.operands()));
  }
  return Scatter(windows.operands(), windows.vectors(), windows.ToRows(windows.updates()),
                 windows.RowDimensions(), scatter.callee(), windows.flags());
}

PassResult RunScatterSimplifier(Module& module, const PassContext& context) {
  return Lower(module, context, {Opcode::kScatter}, SimplifyScatter);
}

}  // namespace

PassInfo DescribeScatterSimplifier() {
  return DescribePass("scatter_simplifier",
                      "Brings scatters into one form, with reshapes around them.",
                      RunScatterSimplifier)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
