// Takes the spatial dimensions of size 1 out of a convolution that has four.

#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// Removes the entries `dropped` of `spatial`, and renumbers all that label one array. Returns the
// dimensions of that array that stay.
Dimensions DropSpatial(IntSpan dropped, IntList& spatial, int64_t& first, int64_t& second) {
  Dimensions kept = OtherDimensions(std::ssize(spatial) + 2, Pick(spatial, dropped));
  spatial = ToList(Pick(spatial, OtherDimensions(std::ssize(spatial), dropped)));
  for (int64_t& d : spatial) d = PositionOf(kept, d);
  first = PositionOf(kept, first);
  second = PositionOf(kept, second);
  return kept;
}

Value DropUnitSpatialDimensions(const Instruction& convolution) {
  const Window& window = convolution.Get(attr::kWindow);
  if (window.size() != 4 || convolution.Has(attr::kSparsityConfig) ||
      !convolution.operand(1)->shape().is_array())
    return {};
  const Value x = convolution.operand(0);
  const Value kernel = convolution.operand(1);
  ConvolutionDimensions l = convolution.Get(attr::kDimLabels);
  Dimensions dropped;
  Window rest;
  for (int64_t d = 0; d < 4; ++d) {
    const WindowDimension& w = window[d];
    if (x.size(l.input_spatial[d]) == 1 && w.size == 1 && w.pad_low == 0 && w.pad_high == 0) {
      dropped.push_back(d);
    } else {
      rest.push_back(w);
    }
  }
  if (dropped.empty()) return {};
  const Dimensions of_x = DropSpatial(dropped, l.input_spatial, l.input_batch, l.input_feature);
  const Dimensions of_kernel =
      DropSpatial(dropped, l.kernel_spatial, l.kernel_input_feature, l.kernel_output_feature);
  const Dimensions of_result =
      DropSpatial(dropped, l.output_spatial, l.output_batch, l.output_feature);
  const IntSpan sizes = convolution.shape().dimensions();
  return Reshape(
      Apply(Opcode::kConvolution,
            {Reshape(x, Pick(x.sizes(), of_x)), Reshape(kernel, Pick(kernel.sizes(), of_kernel))},
            convolution.attributes().With(attr::kWindow, rest).With(attr::kDimLabels, l),
            Shape::Array(convolution.element_type(), Pick(sizes, of_result))),
      sizes);
}

PassResult RunConvolution4dExpander(Module& module, const PassContext& context) {
  return Lower(module, context, {Opcode::kConvolution}, DropUnitSpatialDimensions);
}

}  // namespace

PassInfo DescribeConvolution4dExpander() {
  return DescribePass("convolution_4d_expander",
                      "Takes spatial sizes of 1 out of 4-dimensional convolutions.",
                      RunConvolution4dExpander)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
