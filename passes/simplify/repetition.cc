#include "passes/simplify/repetition.h"

#include <cstddef>
#include <cstring>
#include <vector>

#include "lib/types/dimensions.h"

namespace hlo {
namespace {

// The bytes as blocks of `count` rows of `row` bytes: whether all rows of each block are equal.
bool RowsRepeat(absl::Span<const std::byte> bytes, size_t count, size_t row) {
  for (size_t block = 0; block < bytes.size(); block += count * row) {
    const std::byte* first = bytes.data() + block;
    if (std::memcmp(first, first + row, (count - 1) * row) != 0) return false;
  }
  return true;
}

std::vector<std::byte> FirstRows(absl::Span<const std::byte> bytes, size_t count, size_t row) {
  std::vector<std::byte> rows;
  for (size_t block = 0; block < bytes.size(); block += count * row) {
    rows.insert(rows.end(), bytes.begin() + block, bytes.begin() + block + row);
  }
  return rows;
}

}  // namespace

Repetition FindRepetition(const Literal& array) {
  const Shape shape = array.shape();
  absl::Span<const std::byte> bytes = array.bytes();
  std::vector<std::byte> kept;
  IntList sizes;
  IntList dimensions;
  size_t row = bytes.size();
  for (int64_t d = 0; d < shape.rank(); ++d) {
    const size_t count = shape.dimension(d);
    if (count == 1) continue;
    row /= count;
    if (RowsRepeat(bytes, count, row)) {
      kept = FirstRows(bytes, count, row);
      bytes = kept;
    } else {
      sizes.push_back(shape.dimension(d));
      dimensions.push_back(d);
    }
  }
  if (kept.empty()) return {array, ToList(Sequence(0, shape.rank()))};
  Literal part = Literal::Zeros(Shape::Array(shape.element_type(), sizes));
  std::memcpy(part.mutable_bytes().data(), kept.data(), kept.size());
  return Repetition{part, dimensions};
}

}  // namespace hlo
