#include "lib/memory/sizes.h"

#include <cmath>
#include <vector>

namespace hlo {
namespace {

double BytesOfElements(Shape array, double elements) {
  const int64_t packed_bits = array.layout().element_bits;
  const double width =
      packed_bits > 0 ? static_cast<double>(packed_bits) / 8 : ByteWidth(array.element_type());
  return Capped(std::ceil(elements * width));
}

// A tile covers the most minor dimensions, and turns each into a count of tiles and its own size.
// The next tile does the same to the result.
double TiledElements(Shape array) {
  const Layout& layout = array.layout();
  std::vector<double> sizes;  // The most major first.
  for (auto d = layout.minor_to_major.rbegin(); d != layout.minor_to_major.rend(); ++d) {
    const bool exists = *d >= 0 && *d < array.rank();
    sizes.push_back(exists ? static_cast<double>(std::max<int64_t>(array.dimension(*d), 1)) : 1);
  }
  for (const Dimensions& tile : layout.tiles) {
    if (sizes.size() < tile.size()) sizes.insert(sizes.begin(), tile.size() - sizes.size(), 1);
    const size_t first = sizes.size() - tile.size();
    double carried = 1;
    for (size_t i = 0; i < tile.size(); ++i) {
      const double size = Capped(sizes[first + i] * carried);
      const bool joins_next = tile[i] <= 0 && i + 1 < tile.size();
      const double step = static_cast<double>(std::max<int64_t>(tile[i], 1));
      carried = joins_next ? size : 1;
      sizes[first + i] = joins_next ? 1 : std::ceil(size / step);
      sizes.push_back(step);
    }
  }
  double product = 1;
  for (const double size : sizes) product = Capped(product * size);
  return product;
}

template <typename OfArray>
double SumOverArrays(Shape shape, OfArray of_array) {
  if (shape.is_array()) return of_array(shape);
  double sum = 0;
  for (const Shape& element : shape.elements()) sum += SumOverArrays(element, of_array);
  return Capped(sum);
}

}  // namespace

double ElementsOf(Shape shape) {
  if (shape.element_count() != INT64_MAX) return static_cast<double>(shape.element_count());
  double product = 1;
  for (const int64_t size : shape.dimensions()) {
    product = Capped(product * static_cast<double>(std::max<int64_t>(size, 1)));
  }
  return product;
}

double DataBytes(Shape shape) {
  return SumOverArrays(shape,
                       [](Shape array) { return BytesOfElements(array, ElementsOf(array)); });
}

double AllocatedBytes(Shape shape) {
  return SumOverArrays(shape, [](Shape array) {
    const Layout& layout = array.layout();
    const bool is_tiled = !layout.tiles.empty() && array.element_count() > 0;
    const double elements = is_tiled ? TiledElements(array) : ElementsOf(array);
    const double step = static_cast<double>(std::max<int64_t>(layout.tail_padding, 1));
    return BytesOfElements(array, std::ceil(elements / step) * step);
  });
}

}  // namespace hlo
