// Makes the batch dimensions of a dot one, where they are neighbours in memory on both sides.

#include <algorithm>

#include "lib/analysis/dot_sides.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

bool BatchIsOnePiece(const DotSide& side) {
  const Dimensions& layout = side.x->shape().layout().minor_to_major;
  Dimensions places;
  for (const int64_t d : side.batch) places.push_back(PositionOf(layout, d));
  const auto [lowest, highest] = std::ranges::minmax_element(places);
  return side.batch == Sequence(side.batch[0], side.batch[0] + std::ssize(places)) &&
         *highest - *lowest < std::ssize(places);
}

Dimensions MergedSizes(IntSpan sizes, int64_t first, int64_t count) {
  return Concatenated(sizes.first(first), {Product(sizes.subspan(first, count))},
                      sizes.subspan(first + count));
}

Value MergeBatchDimensions(const Instruction& dot) {
  DotSides sides = SidesOf(dot);
  const int64_t count = std::ssize(sides[0].batch);
  if (count < 2 || !std::ranges::all_of(sides, BatchIsOnePiece)) return {};
  Values operands;
  for (DotSide& side : sides) {
    const int64_t first = side.batch[0];
    operands.push_back(Reshape(side.x, MergedSizes(side.x->shape().dimensions(), first, count)));
    side.batch = {first};
    for (int64_t& d : side.contracting) d -= d > first ? count - 1 : 0;
  }
  const IntSpan sizes = dot.shape().dimensions();
  return Reshape(Apply(Opcode::kDot, operands, WithSides(dot.attributes(), sides),
                       Shape::Array(dot.element_type(), MergedSizes(sizes, 0, count))),
                 sizes);
}

PassResult RunDotDimensionMerger(Module& module, const PassContext& context) {
  return Lower(module, context, {Opcode::kDot}, MergeBatchDimensions);
}

}  // namespace

PassInfo DescribeDotDimensionMerger() {
  return DescribePass("dot_dimension_merger", "Merges the batch dimensions of dots into one.",
                      RunDotDimensionMerger)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
