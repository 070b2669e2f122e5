// Rearrangements of whole arrays, which kernels are composed of. None looks at run-time sizes.

#pragma once

#include <cstddef>
#include <cstdint>

#include "lib/eval/box.h"
#include "lib/types/literal.h"
#include "lib/types/storage.h"

namespace hlo::eval {

inline ElementType TypeOf(const Literal& array) { return array.shape().element_type(); }
inline int64_t WidthOf(const Literal& array) { return ByteWidth(TypeOf(array)); }
inline IntSpan SizesOf(const Literal& array) { return array.shape().dimensions(); }
inline int64_t CountOf(const Literal& array) { return array.shape().element_count(); }

// What a copy of `array` in another type would take.
inline double BytesAs(const Literal& array, ElementType type) {
  return static_cast<double>(CountOf(array)) * ByteWidth(type);
}

inline const std::byte* AddressOf(const Literal& array, int64_t i = 0) {
  return array.bytes().data() + i * WidthOf(array);
}
inline std::byte* MutableAddressOf(Literal& array, int64_t i = 0) {
  return array.mutable_bytes().data() + i * WidthOf(array);
}

// The elements of a Box, as an array of `sizes`.
Literal ReadBox(const Literal& array, IntSpan sizes, IntSpan strides, int64_t origin = 0);
// The reverse: puts all of `part` into `array`, which has the same type.
void WriteBox(const Literal& part, Literal& array, IntSpan strides, int64_t origin = 0);

Literal Filled(const Literal& scalar, IntSpan sizes);
// Dimension i of the result is dimension `order[i]` of `array`.
Literal Transposed(const Literal& array, IntSpan order);
// Undoes Transposed with the same order.
Literal Untransposed(const Literal& array, IntSpan order);
Literal Reversed(const Literal& array, IntSpan dimensions);
// Cut off, or extended with zero bits, at the end of each dimension. The result is static.
Literal Resized(const Literal& array, IntSpan sizes);

}  // namespace hlo::eval
