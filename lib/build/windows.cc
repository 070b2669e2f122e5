#include "lib/build/windows.h"

#include <algorithm>
#include <utility>

#include "lib/build/arrays.h"
#include "lib/build/control_flow.h"
#include "lib/build/elementwise.h"

namespace hlo {

Value ForEachIndex(IntSpan sizes, const Value& initial,
                   absl::FunctionRef<Value(const Values& index, const Value& state)> body) {
  int64_t count = 1;
  for (const int64_t size : sizes) {
    if (__builtin_mul_overflow(count, size, &count)) return Unsupported("it is too large");
  }
  // `i` is an integer or a value.
  const auto index_of = [&](const auto& i) {
    Values index;
    int64_t step = count;
    for (const int64_t size : sizes) {
      const bool is_outermost = step == count;
      step /= size;
      const auto whole = step == 1 ? i : i / step;
      index.push_back(size == 1 ? Value(0) : Value(is_outermost ? whole : whole % size));
    }
    return index;
  };
  if (count > kMaxUnrolled) {
    return For(count, initial,
               [&](const Value& i, const Value& state) { return body(index_of(i), state); });
  }
  Value state = initial;
  for (int64_t i = 0; i < count; ++i) state = body(index_of(i), state);
  return state;
}

Windows::Windows(Window window, int64_t first, IntSpan inputs, IntSpan outputs)
    : window_(std::move(window)), first_(first), outputs_(outputs.begin(), outputs.end()) {
  for (const WindowDimension& dimension : window_) taps_.push_back(dimension.size);
  is_real_ = PaddedFrom(0, Splat(ElementType::kPred, inputs, 1), 0);
}

bool Windows::has_holes() const {
  return std::ranges::any_of(window_, [](const WindowDimension& w) {
    return w.pad_low > 0 || w.pad_high > 0 || w.base_dilation > 1;
  });
}

Value Windows::PaddedFrom(int64_t first, const Value& x, const Value& fill) const {
  if (!x.ok()) return x;
  Padding padding(x.rank());
  for (size_t d = 0; d < window_.size(); ++d) {
    padding[first + d] = {window_[d].pad_low, window_[d].pad_high, window_[d].base_dilation - 1};
  }
  return Pad(x, fill, std::move(padding));
}

// In each dimension, `counts` elements that lie `stride` apart, from `index` times `step` on.
Value Windows::Grid(int64_t first, const Value& padded, const Values& index,
                    int64_t WindowDimension::*step, IntSpan counts,
                    int64_t WindowDimension::*stride) const {
  if (!padded.ok()) return padded;
  Values starts(padded.rank(), Value(0));
  Dimensions extents = Concatenated(padded.sizes(), {});
  SliceRanges ranges;
  for (const int64_t size : extents) ranges.push_back({0, size});
  for (size_t d = 0; d < window_.size(); ++d) {
    const WindowDimension& w = window_[d];
    const int64_t extent = (counts[d] - 1) * (w.*stride) + 1;
    int64_t start = 0;
    if (index[d].is_number()) {
      start = index[d].node()->literal.GetInt(0) * (w.*step);
    } else {
      const Value place = Convert(index[d], IndexTypeFor(Largest(padded.sizes())));
      starts[first + d] = w.*step == 1 ? place : place * (w.*step);
      extents[first + d] = extent;
    }
    ranges[first + d] = {start, start + extent, counts[d] == 1 ? 1 : w.*stride};
  }
  return Slice(DynamicSlice(padded, starts, extents), std::move(ranges));
}

Value Windows::AtTap(const Value& padded, const Values& tap) const {
  return Grid(first_, padded, tap, &WindowDimension::window_dilation, outputs_,
              &WindowDimension::stride);
}

Value Windows::AtOutput(const Value& padded, const Values& output) const {
  return Grid(first_, padded, output, &WindowDimension::stride, taps_,
              &WindowDimension::window_dilation);
}

Value Windows::RealAtTap(const Values& tap, IntSpan sizes) const {
  return Broadcast(
      Grid(0, is_real_, tap, &WindowDimension::window_dilation, outputs_, &WindowDimension::stride),
      sizes, Sequence(first_, first_ + std::ssize(window_)));
}

Value Windows::RealAtOutput(const Values& output, IntSpan sizes, int64_t first_tap) const {
  return Broadcast(
      Grid(0, is_real_, output, &WindowDimension::stride, taps_, &WindowDimension::window_dilation),
      sizes, Sequence(first_tap, first_tap + std::ssize(window_)));
}

bool Windows::are_tiles() const {
  for (size_t d = 0; d < window_.size(); ++d) {
    const WindowDimension& w = window_[d];
    if ((w.stride != w.size && outputs_[d] > 1) || (w.window_dilation > 1 && w.size > 1)) {
      return false;
    }
  }
  return true;
}

Value Windows::Tiled(const Value& padded) const {
  if (!padded.ok()) return padded;
  SliceRanges used;
  for (const int64_t size : padded.sizes()) used.push_back({0, size});
  Dimensions split;
  for (size_t d = 0; d < window_.size(); ++d) {
    used[first_ + d].limit = outputs_[d] * taps_[d];
    split.insert(split.end(), {outputs_[d], taps_[d]});
  }
  return Reshape(Slice(padded, std::move(used)),
                 Concatenated(padded.sizes().first(first_), split,
                              padded.sizes().subspan(first_ + window_.size())));
}

Dimensions Windows::TapDimensionsOfTiled() const {
  Dimensions dimensions;
  for (int64_t d = 0; d < std::ssize(window_); ++d) dimensions.push_back(first_ + 2 * d + 1);
  return dimensions;
}

}  // namespace hlo
