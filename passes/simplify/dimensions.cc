#include "passes/simplify/dimensions.h"

namespace hlo {

std::optional<Dimensions> PlaceDimensions(IntSpan inner, IntSpan outer, IntSpan places) {
  Dimensions placed;
  size_t next_place = 0;
  for (const int64_t size : inner) {
    if (size != 1) {
      placed.push_back(places[next_place++]);
      continue;
    }
    const int64_t end = next_place < places.size() ? places[next_place] : outer.size();
    int64_t d = placed.empty() ? 0 : placed.back() + 1;
    while (d < end && (outer[d] != 1 || Contains(placed, d))) ++d;
    if (d >= end) return std::nullopt;
    placed.push_back(d);
  }
  return placed;
}

Dimensions PlacesOf(const Instruction& broadcast) {
  return Pick(broadcast.Get(attr::kDimensions),
              NonUnitDimensions(broadcast.operand(0)->shape().dimensions()));
}

Dimensions KeptDimensions(const Instruction& reduce) {
  return OtherDimensions(reduce.operand(0)->shape().rank(), reduce.Get(attr::kDimensions));
}

Dimensions KeptNonUnits(const Instruction& reduce) {
  return Pick(KeptDimensions(reduce), NonUnitDimensions(reduce.shape().dimensions()));
}

SliceRanges WholeRanges(Shape shape) {
  SliceRanges ranges;
  for (const int64_t size : shape.dimensions()) ranges.push_back({0, size, 1});
  return ranges;
}

bool AbsorbPadding(const PaddingDimension& edge, WindowDimension& window) {
  if (edge == PaddingDimension{}) return true;
  // What a negative edge cuts off, the window's own padding would bring back.
  if (edge.low < 0 || edge.high < 0 || window.base_dilation != 1) return false;
  window.base_dilation = edge.interior + 1;
  return !__builtin_add_overflow(window.pad_low, edge.low, &window.pad_low) &&
         !__builtin_add_overflow(window.pad_high, edge.high, &window.pad_high);
}

}  // namespace hlo
