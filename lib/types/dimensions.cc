#include "lib/types/dimensions.h"

#include <algorithm>

namespace hlo {

int64_t Product(IntSpan sizes) {
  if (Contains(sizes, 0)) return 0;
  int64_t product = 1;
  for (const int64_t size : sizes) product *= size;
  return product;
}

int64_t Largest(IntSpan sizes) { return sizes.empty() ? 0 : *std::ranges::max_element(sizes); }

Dimensions Concatenated(IntSpan first, IntSpan second, IntSpan third) {
  Dimensions all(first.begin(), first.end());
  all.insert(all.end(), second.begin(), second.end());
  all.insert(all.end(), third.begin(), third.end());
  return all;
}

Dimensions Sequence(int64_t begin, int64_t end) {
  Dimensions numbers;
  for (int64_t d = begin; d < end; ++d) numbers.push_back(d);
  return numbers;
}

bool Contains(IntSpan values, int64_t value) { return PositionOf(values, value) != kNoDimension; }

int64_t PositionOf(IntSpan values, int64_t value) {
  const auto* found = std::find(values.begin(), values.end(), value);
  return found != values.end() ? found - values.begin() : kNoDimension;
}

bool Ascends(IntSpan values) { return std::is_sorted(values.begin(), values.end()); }

Dimensions Pick(IntSpan values, IntSpan positions) {
  Dimensions picked(positions.size());
  std::ranges::transform(positions, picked.begin(), [&](int64_t i) { return values[i]; });
  return picked;
}

Dimensions OtherDimensions(int64_t rank, IntSpan taken, IntSpan also_taken) {
  Dimensions rest;
  for (int64_t d = 0; d < rank; ++d) {
    if (!Contains(taken, d) && !Contains(also_taken, d)) rest.push_back(d);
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

Dimensions NonUnitSizes(IntSpan sizes) {
  Dimensions kept;
  for (const int64_t size : sizes) {
    if (size != 1) kept.push_back(size);
  }
  return kept;
}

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

}  // namespace hlo
