// Checks and adjusts the layouts of arrays.

#include "lib/infer/layouts.h"

#include <algorithm>
#include <functional>

#include "lib/infer/inference.h"

namespace hlo {
namespace {

// A split counts dimensions from the most major one.
bool HasValidSplits(Shape array) {
  const Layout& layout = array.layout();
  DimensionSet seen;
  for (const auto& [d, cuts] : layout.splits) {
    if (!InRange(d, array.rank()) || seen.contains(d)) return false;
    seen.insert(d);
    const int64_t size = array.dimension(layout.minor_to_major[array.rank() - 1 - d]);
    if (!cuts.empty() && (cuts.front() <= 0 || cuts.back() >= size)) return false;
    if (std::adjacent_find(cuts.begin(), cuts.end(), std::greater_equal()) != cuts.end()) {
      return false;
    }
  }
  return true;
}

}  // namespace

std::optional<std::string_view> FindLayoutFault(Shape array) {
  if (array == array.Plain()) return std::nullopt;
  if (!HasValidOrder(array)) return "must list each dimension once";
  const Layout& layout = array.layout();
  for (const Dimensions& tile : layout.tiles) {
    if (tile.empty() || std::count(tile.begin(), tile.end(), 0) != 0) return "has an empty tile";
  }
  if (layout.index_type || layout.pointer_type) return "has a field that only sparse arrays take";
  if (layout.element_bits < 0) return "has a negative element size";
  if (!HasValidSplits(array)) return "must split distinct dimensions at rising positions in them";
  return std::nullopt;
}

Shape WithElementBits(Shape array, int64_t bits) {
  if (array.layout().element_bits == bits) return array;
  Layout layout = array.layout();
  layout.element_bits = bits;
  return array.WithLayout(layout);
}

Shape Retyped(Shape array, ElementType type) {
  const bool may_pack = type != ElementType::kPred && BitWidth(type) < 8;
  return (may_pack ? array : WithElementBits(array, 0)).WithElementType(type);
}

}  // namespace hlo
