// Strided access to arrays. All data movement comes down to reading or writing a Box.

#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "lib/types/dimensions.h"

namespace hlo::eval {

// In elements. All are 0 for an empty array, whose other sizes may be huge.
Dimensions RowMajorStrides(IntSpan sizes);

// Steps `index` through `sizes` in row-major order. After the last one it is 0 again, and the
// result is false.
bool NextIndex(IntSpan sizes, absl::Span<int64_t> index);

// The elements `origin + sum(index[d] * strides[d])` of an array, for each index within `sizes` in
// row-major order. A stride may be 0 or negative. Elements are opaque, and `width` bytes wide.
class Box {
 public:
  Box(IntSpan sizes, IntSpan strides, int64_t origin = 0);

  int64_t count() const { return count_; }

  // Copies the elements out of `array` to be adjacent in `dense`, or back.
  void Read(const std::byte* array, int64_t width, std::byte* dense) const;
  void Write(const std::byte* dense, int64_t width, std::byte* array) const;
  // Reads into `buffer`, which grows if it must, and returns its start.
  std::byte* Read(const std::byte* array, int64_t width, std::vector<std::byte>& buffer) const;

  std::vector<int64_t> Offsets() const;

 private:
  template <typename Visit>
  void ForEachRow(Visit visit) const;

  // The last dimension is the row. Those that step evenly into the next are merged with it.
  Dimensions outer_sizes_;
  Dimensions outer_strides_;
  int64_t row_size_ = 1;
  int64_t row_stride_ = 1;
  int64_t origin_;
  int64_t count_;
};

}  // namespace hlo::eval
