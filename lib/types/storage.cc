#include "lib/types/storage.h"

#include <algorithm>
#include <bitset>

#include "lib/support/limits.h"

namespace hlo {
namespace {

int64_t ProductOrMax(int64_t a, int64_t b) {
  int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

int64_t PartsToCover(int64_t size, int64_t part) { return size / part + (size % part > 0 ? 1 : 0); }

// One dimension of the row-major array that lies in memory, and where an element is along it.
struct StoredAxis {
  int64_t size = 1;
  int64_t index = 0;

  StoredAxis MergedWith(StoredAxis minor) const {
    return {ProductOrMax(size, minor.size), index * minor.size + minor.index};
  }
};

using StoredAxes = absl::InlinedVector<StoredAxis, 8>;

// Each of the last axes splits into the tile's number, which stays in its place, and the position
// within the tile, which moves to the end.
void ApplyTile(IntSpan tile, StoredAxes& axes) {
  if (axes.size() < tile.size()) axes.insert(axes.begin(), tile.size() - axes.size(), {});
  const StoredAxes covered(axes.end() - tile.size(), axes.end());
  axes.resize(axes.size() - tile.size());
  StoredAxes within;
  StoredAxis axis;
  for (size_t d = 0; d < tile.size(); ++d) {
    axis = axis.MergedWith(covered[d]);
    if (tile[d] == Layout::kCombineDimension && d + 1 < tile.size()) continue;
    const int64_t length = std::max<int64_t>(tile[d], 1);
    axes.push_back({PartsToCover(axis.size, length), axis.index / length});
    within.push_back({length, axis.index % length});
    axis = {};
  }
  axes.insert(axes.end(), within.begin(), within.end());
}

// The memory of `array` as one axis.
StoredAxis Flattened(Shape array, IntSpan index) {
  StoredAxes axes;
  for (const int64_t d : MajorToMinor(array)) {
    const int64_t size = array.dimension(d);
    axes.push_back({size == Shape::kUnbounded ? 1 : size, index[d]});
  }
  for (const Dimensions& tile : array.layout().tiles) ApplyTile(tile, axes);
  StoredAxis whole;
  for (const StoredAxis& axis : axes) whole = whole.MergedWith(axis);
  return whole;
}

int64_t PaddedElementCount(Shape array) {
  const int64_t count = array.layout().tiles.empty()
                            ? array.element_count()
                            : Flattened(array, Dimensions(array.rank(), 0)).size;
  const int64_t tail = std::max<int64_t>(array.layout().tail_padding, 1);
  return ProductOrMax(PartsToCover(count, tail), tail);
}

int64_t ArrayByteSize(Shape array, Storage storage) {
  if (storage == Storage::kWholeBytes) {
    return ProductOrMax(array.element_count(), ByteWidth(array.element_type()));
  }
  const int64_t count =
      storage == Storage::kTiled ? PaddedElementCount(array) : array.element_count();
  if (count == INT64_MAX) return INT64_MAX;
  const __int128_t bytes = (static_cast<__int128_t>(count) * StoredBits(array) + 7) / 8;
  return static_cast<int64_t>(std::min<__int128_t>(bytes, INT64_MAX));
}

}  // namespace

int64_t ByteSize(Shape shape, Storage storage) {
  if (shape.is_array()) return ArrayByteSize(shape, storage);
  int64_t bytes = 0;
  for (const Shape element : shape.elements()) {
    if (__builtin_add_overflow(bytes, ByteSize(element, storage), &bytes)) return INT64_MAX;
  }
  return bytes;
}

int64_t StoredBits(Shape array) {
  const int64_t packed = array.layout().element_bits;
  return packed > 0 ? packed : int64_t{8} * ByteWidth(array.element_type());
}

bool HasValidOrder(Shape array) {
  const Dimensions& order = array.layout().minor_to_major;
  std::bitset<kMaxRank> named;
  for (const int64_t d : order) {
    if (d < 0 || d >= array.rank() || named[d]) return false;
    named.set(d);
  }
  return std::ssize(order) == array.rank();
}

Dimensions MajorToMinor(Shape array) {
  if (!HasValidOrder(array)) return Sequence(0, array.rank());
  const Dimensions& order = array.layout().minor_to_major;
  return Dimensions(order.rbegin(), order.rend());
}

int64_t StoredPosition(Shape array, IntSpan index) { return Flattened(array, index).index; }

}  // namespace hlo
