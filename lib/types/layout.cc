#include "lib/types/layout.h"

namespace hlo {

Layout Layout::Descending(int64_t rank) {
  Layout layout;
  for (int64_t d = rank - 1; d >= 0; --d) layout.minor_to_major.push_back(d);
  return layout;
}

bool Layout::has_fields() const {
  return !tiles.empty() || tail_padding != 1 || index_type || pointer_type || element_bits != 0 ||
         memory_space != 0 || !splits.empty() || metadata_prefix_bytes > 0;
}

void Print(const Layout& layout, Output& out) {
  out << '{';
  PrintJoined(layout.minor_to_major, ",", out);
  if (layout.has_fields()) out << ':';
  if (!layout.tiles.empty()) out << 'T';
  for (const Dimensions& tile : layout.tiles) {
    out << '(';
    PrintJoined(tile, ",", out, [&](int64_t size) {
      size == Layout::kCombineDimension ? out << '*' : out << size;
    });
    out << ')';
  }
  if (layout.tail_padding != 1) out << "L(" << layout.tail_padding << ')';
  if (layout.index_type) out << "#(" << *layout.index_type << ')';
  if (layout.pointer_type) out << "*(" << *layout.pointer_type << ')';
  if (layout.element_bits != 0) out << "E(" << layout.element_bits << ')';
  if (layout.memory_space != 0) out << "S(" << layout.memory_space << ')';
  if (!layout.splits.empty()) out << "SC";
  for (const Layout::Split& split : layout.splits) {
    out << '(' << split.dimension << ':';
    PrintJoined(split.positions, ",", out);
    out << ')';
  }
  if (layout.metadata_prefix_bytes > 0) out << "M(" << layout.metadata_prefix_bytes << ')';
  out << '}';
}

}  // namespace hlo
