// The strided loops.

#include "lib/eval/box.h"

#include <algorithm>
#include <cstring>

#include "absl/algorithm/container.h"

namespace hlo::eval {
namespace {

// Steps are in bytes.
struct RowCopy {
  int64_t count;
  int64_t width;
  int64_t source_step;
  int64_t target_step;
};

// A width that the compiler knows turns memcpy into a move. 0 stands for any other.
template <int kWidth>
void CopySpacedElements(RowCopy row, const std::byte* source, std::byte* target) {
  for (int64_t i = 0; i < row.count; ++i) {
    std::memcpy(target + i * row.target_step, source + i * row.source_step,
                kWidth != 0 ? kWidth : row.width);
  }
}

void CopyRow(const RowCopy& row, const std::byte* source, std::byte* target) {
  if (row.source_step == row.width && row.target_step == row.width) {
    std::memcpy(target, source, row.count * row.width);
    return;
  }
  switch (row.width) {
    case 1:
      return CopySpacedElements<1>(row, source, target);
    case 2:
      return CopySpacedElements<2>(row, source, target);
    case 4:
      return CopySpacedElements<4>(row, source, target);
    case 8:
      return CopySpacedElements<8>(row, source, target);
    default:
      return CopySpacedElements<0>(row, source, target);
  }
}

}  // namespace

Dimensions RowMajorStrides(IntSpan sizes) {
  Dimensions strides(sizes.size(), 0);
  if (absl::c_linear_search(sizes, 0)) return strides;
  int64_t stride = 1;
  for (size_t d = sizes.size(); d-- > 0;) {
    strides[d] = stride;
    stride *= sizes[d];
  }
  return strides;
}

bool NextIndex(IntSpan sizes, absl::Span<int64_t> index) {
  for (size_t d = sizes.size(); d-- > 0;) {
    if (++index[d] < sizes[d]) return true;
    index[d] = 0;
  }
  return false;
}

Box::Box(IntSpan sizes, IntSpan strides, int64_t origin) : origin_(origin), count_(Product(sizes)) {
  if (count_ == 0) return;
  for (size_t d = 0; d < sizes.size(); ++d) {
    if (sizes[d] == 1) continue;
    if (row_size_ != 1 && row_stride_ != strides[d] * sizes[d]) {
      outer_sizes_.push_back(row_size_);
      outer_strides_.push_back(row_stride_);
      row_size_ = 1;
    }
    row_size_ *= sizes[d];
    row_stride_ = strides[d];
  }
}

// Gives the position of each row's first element: in the array, and among the box's elements.
template <typename Visit>
void Box::ForEachRow(Visit visit) const {
  Dimensions index(outer_sizes_.size(), 0);
  int64_t offset = origin_;
  for (int64_t position = 0; position < count_; position += row_size_) {
    visit(offset, position);
    for (size_t d = index.size(); d-- > 0;) {
      offset += outer_strides_[d];
      if (++index[d] < outer_sizes_[d]) break;
      offset -= outer_strides_[d] * outer_sizes_[d];
      index[d] = 0;
    }
  }
}

void Box::Read(const std::byte* array, int64_t width, std::byte* dense) const {
  const RowCopy row = {row_size_, width, row_stride_ * width, width};
  ForEachRow([&](int64_t offset, int64_t position) {
    CopyRow(row, array + offset * width, dense + position * width);
  });
}

std::byte* Box::Read(const std::byte* array, int64_t width, std::vector<std::byte>& buffer) const {
  if (buffer.size() < static_cast<size_t>(count_ * width)) buffer.resize(count_ * width);
  Read(array, width, buffer.data());
  return buffer.data();
}

void Box::Write(const std::byte* dense, int64_t width, std::byte* array) const {
  const RowCopy row = {row_size_, width, width, row_stride_ * width};
  ForEachRow([&](int64_t offset, int64_t position) {
    CopyRow(row, dense + position * width, array + offset * width);
  });
}

std::vector<int64_t> Box::Offsets() const {
  std::vector<int64_t> offsets(count_);
  ForEachRow([&](int64_t offset, int64_t position) {
    for (int64_t i = 0; i < row_size_; ++i) offsets[position + i] = offset + i * row_stride_;
  });
  return offsets;
}

}  // namespace hlo::eval
