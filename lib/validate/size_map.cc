#include "lib/validate/size_map.h"

namespace hlo::validate {

void SizeMap::RespectReshape(Shape from, Shape to) {
  const Shape shapes[2] = {from, to};
  if (from.is_unbounded() || to.is_unbounded()) return;
  if (from.element_count() == 0 || from.element_count() == INT64_MAX) return;
  // Takes dimensions from the side that has fewer elements so far, until both have as many.
  std::vector<int64_t> groups[2];
  int64_t counts[2] = {1, 1};
  int64_t next[2] = {0, 0};
  for (int side = 0; next[side] < shapes[side].rank(); side = counts[1] < counts[0] ? 1 : 0) {
    const int64_t size = shapes[side].dimension(next[side]++);
    if (size == 1) continue;
    groups[side].push_back(size);
    counts[side] *= size;
    if (counts[0] != counts[1]) continue;
    for (const int whole : {0, 1}) {
      if (groups[whole].size() == 1 && groups[1 - whole].size() > 1) {
        parts_.try_emplace(groups[whole][0], groups[1 - whole]);
      }
    }
    groups[0].clear();
    groups[1].clear();
  }
}

int64_t SizeMap::Small(int64_t size) {
  constexpr int64_t kLargestKept = 6;
  if (const auto known = small_.find(size); known != small_.end()) return known->second;
  int64_t small = 1;
  if (const auto parts = parts_.find(size); parts != parts_.end()) {
    for (const int64_t part : parts->second) small *= Small(part);
  } else if (size > kLargestKept || size == Shape::kUnbounded) {
    // Sizes that differ mostly still do, so that a wrong transposition shows.
    small = kLargestKept - static_cast<int64_t>(small_.size() % 4);
  } else {
    return size;
  }
  return small_[size] = small;
}

Shape SizeMap::Apply(Shape shape) {
  return shape.MapArrays([&](Shape array) {
    std::vector<int64_t> sizes;
    for (const int64_t size : array.dimensions()) sizes.push_back(Small(size));
    return Shape::Array(array.element_type(), sizes);
  });
}

}  // namespace hlo::validate
