// Each rearrangement is a choice of strides.

#include "lib/eval/arrays.h"

#include <algorithm>

#include "absl/algorithm/container.h"

namespace hlo::eval {

Literal ReadBox(const Literal& array, IntSpan sizes, IntSpan strides, int64_t origin) {
  Literal part = Literal::Zeros(Shape::Array(TypeOf(array), sizes));
  Box(sizes, strides, origin).Read(AddressOf(array), WidthOf(array), MutableAddressOf(part));
  return part;
}

void WriteBox(const Literal& part, Literal& array, IntSpan strides, int64_t origin) {
  Box(SizesOf(part), strides, origin)
      .Write(AddressOf(part), WidthOf(array), MutableAddressOf(array));
}

Literal Filled(const Literal& scalar, IntSpan sizes) {
  return ReadBox(scalar, sizes, Dimensions(sizes.size(), 0));
}

Literal Transposed(const Literal& array, IntSpan order) {
  if (absl::c_is_sorted(order)) return array;
  return ReadBox(array, Pick(SizesOf(array), order), Pick(RowMajorStrides(SizesOf(array)), order));
}

Literal Untransposed(const Literal& array, IntSpan order) {
  Dimensions inverse(order.size());
  for (size_t d = 0; d < order.size(); ++d) inverse[order[d]] = static_cast<int64_t>(d);
  return Transposed(array, inverse);
}

Literal Reversed(const Literal& array, IntSpan dimensions) {
  if (dimensions.empty()) return array;
  const IntSpan sizes = SizesOf(array);
  Dimensions strides = RowMajorStrides(sizes);
  int64_t origin = 0;
  for (const int64_t d : dimensions) {
    origin += (sizes[d] - 1) * strides[d];
    strides[d] = -strides[d];
  }
  return ReadBox(array, sizes, strides, origin);
}

Literal Resized(const Literal& array, IntSpan sizes) {
  if (SizesOf(array) == sizes && !array.shape().is_dynamic()) return array;
  Dimensions common(sizes.begin(), sizes.end());
  for (size_t d = 0; d < sizes.size(); ++d) common[d] = std::min(sizes[d], SizesOf(array)[d]);
  Literal kept = ReadBox(array, common, RowMajorStrides(SizesOf(array)));
  if (SizesOf(kept) == sizes) return kept;
  Literal result = Literal::Zeros(Shape::Array(TypeOf(array), sizes));
  WriteBox(kept, result, RowMajorStrides(sizes));
  return result;
}

}  // namespace hlo::eval
