// Arithmetic on dimension sizes, which may be anything that the text can spell.

#pragma once

#include <cstdint>
#include <optional>

namespace hlo {

// Holds any sum of a few int64_t values and one product of two.
__extension__ using WideSize = __int128;

// Absent if `size` is negative or too large for a dimension.
constexpr std::optional<int64_t> NarrowSize(WideSize size) {
  if (size < 0 || size > INT64_MAX) return std::nullopt;
  return static_cast<int64_t>(size);
}

// For factors >= 0.
constexpr int64_t SaturatedProduct(int64_t a, int64_t b) {
  return NarrowSize(WideSize{a} * b).value_or(INT64_MAX);
}

// The length of `count` elements that stand `step` apart.
constexpr WideSize DilatedSize(int64_t count, WideSize step) {
  return count == 0 ? 0 : (count - WideSize{1}) * step + 1;
}

// For `size` >= 0 and `divisor` > 0.
constexpr int64_t DivideRoundingUp(int64_t size, int64_t divisor) {
  return size / divisor + (size % divisor != 0 ? 1 : 0);
}

}  // namespace hlo
