// Sliding windows, for reduce-window, select-and-scatter and convolution.

#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "lib/eval/box.h"
#include "lib/ir/attribute_values.h"
#include "lib/support/status.h"

namespace hlo::eval {

// One position within the window, for all placements of the window at once: the outputs for which
// it is not a hole, and the input element that each of them meets there.
struct Tap {
  int64_t position;  // Row-major within the window.
  Box inputs;
  Box outputs;
};

// Visits the taps that meet any input, in row-major order, and stops at the first error. The
// caller has paid for TapCount of them.
absl::Status ForEachTap(const Window& window, IntSpan input_sizes, IntSpan output_sizes,
                        absl::FunctionRef<absl::Status(const Tap&)> visit);

double TapCount(const Window& window);

// The number of placements along one dimension.
int64_t WindowOutputSize(const WindowDimension& window, int64_t input_size);

}  // namespace hlo::eval
