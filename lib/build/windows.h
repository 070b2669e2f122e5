// The windows of a convolution or a reduce-window, as slices. A tap is one place within the window.
// Each `window` here spans the dimensions of its array from `first` on, and need not reach the
// last.

#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "lib/build/value.h"

namespace hlo {

// The most repetitions of anything that a lowering spells out. Beyond that it makes a loop.
inline constexpr int64_t kMaxUnrolled = 16;

// state = body(index, state) for each index into an array of `sizes`, in row-major order. If they
// are few there is no loop, and the coordinates are plain numbers.
Value ForEachIndex(IntSpan sizes, const Value& initial,
                   absl::FunctionRef<Value(const Values& index, const Value& state)> body);

class Windows {
 public:
  // `inputs` and `outputs` have a size for each dimension of `window`.
  Windows(Window window, int64_t first, IntSpan inputs, IntSpan outputs);

  IntSpan taps() const { return taps_; }
  IntSpan outputs() const { return outputs_; }
  // Whether a window may meet padding, or the gaps of a dilated input.
  bool has_holes() const;

  // `x` with `fill` in its holes. The functions below take this form.
  Value Padded(const Value& x, const Value& fill) const { return PaddedFrom(first_, x, fill); }
  // What each window has at one tap.
  Value AtTap(const Value& padded, const Values& tap) const;
  // What the window of one output has at each tap.
  Value AtOutput(const Value& padded, const Values& output) const;
  // Preds of `sizes` that say where those two are no holes. The second has the taps in its
  // dimensions from `first_tap` on.
  Value RealAtTap(const Values& tap, IntSpan sizes) const;
  Value RealAtOutput(const Values& output, IntSpan sizes, int64_t first_tap) const;

  // Whether the windows lie side by side, without overlaps or gaps.
  bool are_tiles() const;
  // For those: each dimension is split in two, the output's and then the tap's.
  Value Tiled(const Value& padded) const;
  Dimensions TapDimensionsOfTiled() const;

 private:
  Value PaddedFrom(int64_t first, const Value& x, const Value& fill) const;
  Value Grid(int64_t first, const Value& padded, const Values& index,
             int64_t WindowDimension::*step, IntSpan counts,
             int64_t WindowDimension::*stride) const;

  Window window_;
  int64_t first_;
  Dimensions outputs_;
  Dimensions taps_;
  Value is_real_;  // Padded, in the dimensions of the window alone.
};

}  // namespace hlo
