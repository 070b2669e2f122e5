#include "passes/algsimp/dimensions.h"

#include <algorithm>

namespace hlo::algsimp {

bool Contains(IntSpan values, int64_t value) { return PositionOf(values, value) != kNoDimension; }

int64_t PositionOf(IntSpan values, int64_t value) {
  const auto* found = std::find(values.begin(), values.end(), value);
  return found != values.end() ? found - values.begin() : kNoDimension;
}

bool Ascends(IntSpan values) { return std::is_sorted(values.begin(), values.end()); }

Dimensions Pick(IntSpan values, IntSpan positions) {
  Dimensions picked;
  for (const int64_t position : positions) picked.push_back(values[position]);
  return picked;
}

Dimensions Complement(IntSpan taken, int64_t rank) {
  Dimensions rest;
  for (int64_t d = 0; d < rank; ++d) {
    if (!Contains(taken, d)) rest.push_back(d);
  }
  return rest;
}

Dimensions InversePermutation(IntSpan permutation) {
  Dimensions inverse(permutation.size());
  for (size_t i = 0; i < permutation.size(); ++i) inverse[permutation[i]] = i;
  return inverse;
}

Dimensions SortingOrder(IntSpan values) {
  Dimensions order(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    order[std::count_if(values.begin(), values.end(), [&](int64_t v) { return v < values[i]; })] =
        i;
  }
  return order;
}

Dimensions NonUnitDimensions(IntSpan sizes) {
  Dimensions dimensions;
  for (size_t d = 0; d < sizes.size(); ++d) {
    if (sizes[d] != 1) dimensions.push_back(d);
  }
  return dimensions;
}

Dimensions NonUnitSizes(IntSpan sizes) { return Pick(sizes, NonUnitDimensions(sizes)); }

Dimensions TrackThroughReshape(IntSpan from, IntSpan to) {
  Dimensions targets(from.size(), kNoDimension);
  // A dimension comes through whole if the same number of elements lies before it on both sides.
  int64_t before_from = 1;
  int64_t before_to = 1;
  size_t i = 0;
  size_t j = 0;
  while (i < from.size() && j < to.size()) {
    const bool aligned = before_from == before_to;
    if (aligned && from[i] == to[j]) {
      targets[i] = j;
      before_from *= from[i++];
      before_to *= to[j++];
    } else if (aligned ? to[j] != 1 : before_from < before_to) {
      before_from *= from[i++];
    } else {
      before_to *= to[j++];
    }
  }
  return targets;
}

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

Attributes WithDimensions(IntSpan dimensions) {
  if (dimensions.empty()) return {};
  return Attributes().With(attr::kDimensions, IntList(dimensions.begin(), dimensions.end()));
}

Dimensions PlacesOf(const Instruction& broadcast) {
  return Pick(broadcast.Get(attr::kDimensions),
              NonUnitDimensions(broadcast.operand(0)->shape().dimensions()));
}

Dimensions KeptDimensions(const Instruction& reduce) {
  return Complement(reduce.Get(attr::kDimensions), reduce.operand(0)->shape().rank());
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

}  // namespace hlo::algsimp
