// Splits a long reduce into a reduce-window over blocks, and a reduce of their results.

#include <algorithm>

#include "lib/build/monoid.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

struct TreeReductionRewriterOptions {
  int64_t window_size = 32;
};

absl::Status CheckWindowSize(const TreeReductionRewriterOptions& options) {
  return options.window_size >= 2 ? absl::OkStatus() : Error("window_size must be at least 2");
}

Value ReduceInBlocks(const Instruction& reduce, int64_t block) {
  const Shape input = reduce.operand(0)->shape();
  const IntList& dimensions = reduce.Get(attr::kDimensions);
  const auto is_long = [&](int64_t d) { return input.dimension(d) > block; };
  if (reduce.operand_count() != 2 || std::ranges::none_of(dimensions, is_long)) return {};
  if (input.element_count() == 0) return Splat(reduce.shape(), reduce.operand(1));

  Window window(input.rank());
  for (const int64_t d : dimensions) {
    const int64_t size = std::min(input.dimension(d), block);
    const int64_t padding = (size - input.dimension(d) % size) % size;
    window[d] = {size, size, padding / 2, padding - padding / 2};
  }
  const Monoid monoid(reduce);
  const Value blocks = ReduceWindow(monoid.inputs(), monoid.identity(), window, monoid.combiner());
  return ApplyLike(reduce, {monoid.Plain(blocks), reduce.operand(1)}, reduce.shape());
}

PassResult RunTreeReductionRewriter(Module& module, const PassContext& context,
                                    const TreeReductionRewriterOptions& options) {
  return Lower(module, context, {Opcode::kReduce},
               [&](Instruction& reduce) { return ReduceInBlocks(reduce, options.window_size); });
}

}  // namespace

PassInfo DescribeTreeReductionRewriter() {
  return DescribePass<TreeReductionRewriterOptions>(
      "tree_reduction_rewriter", "Splits long reductions into two levels.",
      RunTreeReductionRewriter,
      {{"window_size", &TreeReductionRewriterOptions::window_size, "The length of a block.",
        /*sample=*/"2"}},
      CheckWindowSize);
}

}  // namespace hlo
