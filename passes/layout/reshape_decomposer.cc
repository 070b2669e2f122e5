// Once layouts are fixed, makes each reshape a bitcast, with the copies that the layouts require.

#include <algorithm>
#include <optional>

#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// The dimensions that are not units, from the most major.
Dimensions MemoryOrder(const Shape& shape) {
  Dimensions order;
  for (const int64_t d : shape.layout().minor_to_major) {
    if (shape.dimension(d) != 1) order.insert(order.begin(), d);
  }
  return order;
}

// `to`, with a layout under which it has its elements where `from` has them, if there is one.
//
// Both are cut into the shortest runs of dimensions that have equal products. Each run of `from`
// must lie row-major and in one piece, and the runs of `to` then follow each other as those do.
std::optional<Shape> AlignedWith(const Shape& from, const Shape& to) {
  const Dimensions sources = NonUnitDimensions(from.dimensions());
  const Dimensions targets = NonUnitDimensions(to.dimensions());
  const Dimensions in_memory = MemoryOrder(from);
  std::vector<Dimensions> runs(in_memory.size());  // By where the run of `from` starts in memory.
  for (size_t i = 0, j = 0; i < sources.size();) {
    const int64_t start = PositionOf(in_memory, sources[i]);
    int64_t place = start;
    int64_t taken = from.dimension(sources[i++]);
    for (int64_t given = 1; given != taken;) {
      if (given < taken) {
        runs[start].push_back(targets[j]);
        given *= to.dimension(targets[j++]);
      } else if (PositionOf(in_memory, sources[i]) == ++place) {
        taken *= from.dimension(sources[i++]);
      } else {
        return std::nullopt;
      }
    }
  }
  Layout layout = to.layout();
  layout.minor_to_major = OtherDimensions(to.rank(), targets);
  for (const Dimensions& run : runs)
    layout.minor_to_major.insert(layout.minor_to_major.end(), run.begin(), run.end());
  std::ranges::reverse(layout.minor_to_major);
  return to.WithLayout(layout);
}

Value DecomposeReshape(const Instruction& reshape) {
  const Value x = reshape.operand(0);
  const Shape from = x.shape();
  const Shape to = reshape.shape();
  if (from.element_type() != to.element_type()) return Unsupported("it also changes the precision");
  if (!from.layout().tiles.empty() || !to.layout().tiles.empty())
    return Unsupported("its layouts have tiles");
  const auto copy = [](Value value, const Shape& shape) {
    return Apply(Opcode::kCopy, {value}, {}, shape);
  };
  const auto bitcast = [](Value value, const Shape& shape) {
    return Apply(Opcode::kBitcast, {value}, {}, shape);
  };
  if (to.element_count() == 0) return bitcast(x, to);

  const std::optional<Shape> aligned_result = AlignedWith(from, to);
  if (aligned_result && MemoryOrder(*aligned_result) == MemoryOrder(to)) return bitcast(x, to);
  if (const std::optional<Shape> aligned = AlignedWith(to, from))
    return bitcast(copy(x, *aligned), to);
  if (aligned_result) return copy(bitcast(x, *aligned_result), to);
  return copy(bitcast(copy(x, from.Plain()), to.Plain()), to);
}

PassResult RunReshapeDecomposer(Module& module, const PassContext& context) {
  return Lower(module, context, {Opcode::kReshape}, DecomposeReshape);
}

}  // namespace

PassInfo DescribeReshapeDecomposer() {
  return DescribePass("reshape-decomposer",
                      "Makes reshapes bitcasts, with copies where layouts differ.",
                      RunReshapeDecomposer)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
