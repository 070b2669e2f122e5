// In each dimension, the outputs that meet an input at one window position are evenly spaced, and
// so are those inputs. Sizes and paddings come from the text, hence the 128-bit arithmetic.

#include "lib/eval/window.h"

#include <algorithm>
#include <numeric>

namespace hlo::eval {
namespace {

struct TapLine {
  int64_t count = 0;
  int64_t first_output = 0;
  int64_t first_input = 0;
  int64_t output_step = 0;
  int64_t input_step = 0;
};

TapLine LineOf(const WindowDimension& window, int64_t position, int64_t inputs, int64_t outputs) {
  // Output o looks at place `o * stride + shift` of the dilated input.
  const __int128_t shift = __int128_t{position} * window.window_dilation - window.pad_low;
  __int128_t output = shift < 0 ? (window.stride - 1 - shift) / window.stride : 0;
  while (output < outputs && (output * window.stride + shift) % window.base_dilation != 0) ++output;
  if (output >= outputs) return {};
  const __int128_t input = (output * window.stride + shift) / window.base_dilation;
  if (input >= inputs) return {};
  TapLine line = {1, static_cast<int64_t>(output), static_cast<int64_t>(input)};
  const int64_t common = std::gcd(window.stride, window.base_dilation);
  const int64_t output_step = window.base_dilation / common;
  const int64_t input_step = window.stride / common;
  line.count += std::min((outputs - 1 - line.first_output) / output_step,
                         (inputs - 1 - line.first_input) / input_step);
  if (line.count > 1) {
    line.output_step = output_step;
    line.input_step = input_step;
  }
  return line;
}

Tap TapAt(const Window& window, IntSpan index, int64_t position, IntSpan input_sizes,
          IntSpan output_sizes) {
  Dimensions counts(window.size());
  Dimensions input_strides = RowMajorStrides(input_sizes);
  Dimensions output_strides = RowMajorStrides(output_sizes);
  int64_t first_input = 0;
  int64_t first_output = 0;
  for (size_t d = 0; d < window.size(); ++d) {
    const TapLine line = LineOf(window[d], index[d], input_sizes[d], output_sizes[d]);
    counts[d] = line.count;
    first_input += line.first_input * input_strides[d];
    first_output += line.first_output * output_strides[d];
    input_strides[d] *= line.input_step;
    output_strides[d] *= line.output_step;
  }
  return {position, Box(counts, input_strides, first_input),
          Box(counts, output_strides, first_output)};
}

__int128_t DilatedSize(int64_t size, int64_t dilation) {
  return size == 0 ? 0 : __int128_t{size - 1} * dilation + 1;
}

}  // namespace

absl::Status ForEachTap(const Window& window, IntSpan input_sizes, IntSpan output_sizes,
                        absl::FunctionRef<absl::Status(const Tap&)> visit) {
  Dimensions sizes;
  for (const WindowDimension& dimension : window) sizes.push_back(dimension.size);
  Dimensions index(sizes.size(), 0);
  int64_t position = 0;
  do {
    const Tap tap = TapAt(window, index, position++, input_sizes, output_sizes);
    if (tap.inputs.count() != 0) HLO_RETURN_IF_ERROR(visit(tap));
  } while (NextIndex(sizes, absl::MakeSpan(index)));
  return absl::OkStatus();
}

double TapCount(const Window& window) {
  double count = 1;
  for (const WindowDimension& dimension : window) count *= static_cast<double>(dimension.size);
  return count;
}

int64_t WindowOutputSize(const WindowDimension& window, int64_t input_size) {
  const __int128_t slack = DilatedSize(input_size, window.base_dilation) + window.pad_low +
                           window.pad_high - DilatedSize(window.size, window.window_dilation);
  return slack < 0 ? 0 : static_cast<int64_t>(slack / window.stride + 1);
}

}  // namespace hlo::eval
