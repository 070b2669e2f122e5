// convolution, as one matrix product for each tap and group. Holes are left out rather than
// multiplied as zeros, so an infinite weight over padding makes no NaN.

#include <algorithm>
#include <vector>

#include "lib/eval/arrays.h"
#include "lib/eval/convert.h"
#include "lib/eval/eigen/dense.h"
#include "lib/eval/kernels.h"
#include "lib/eval/products.h"
#include "lib/eval/window.h"

namespace hlo::eval {
namespace {

struct ConvolutionSizes {
  int64_t groups;
  int64_t batch;    // Of the result.
  int64_t inputs;   // Features, in one group.
  int64_t outputs;  // Features, in one group.
};

ConvolutionSizes MeasureConvolution(const Invocation& call) {
  const ConvolutionDimensions& labels = call.Get(attr::kDimLabels);
  const int64_t groups = call.Get(attr::kFeatureGroupCount) * call.Get(attr::kBatchGroupCount);
  return {.groups = groups,
          .batch = call.shape.dimension(labels.output_batch),
          .inputs = SizesOf(call.operand(1))[labels.kernel_input_feature],
          .outputs = call.shape.dimension(labels.output_feature) / groups};
}

// The spatial dimensions of `array`, followed by three more of the given sizes and strides.
Literal SpatialFirst(const Literal& array, Ints spatial, Ints sizes, Ints strides) {
  const Box box(Concatenated(Pick(SizesOf(array), spatial), sizes),
                Concatenated(Pick(RowMajorStrides(SizesOf(array)), spatial), strides));
  Literal arranged = Literal::Zeros(Shape::Array(TypeOf(array), {box.count()}));
  box.Read(AddressOf(array), WidthOf(array), MutableAddressOf(arranged));
  return arranged;
}

// As [spatial..., batch, group, input feature].
Literal ArrangeInput(const Invocation& call, const ConvolutionSizes& sizes) {
  const ConvolutionDimensions& labels = call.Get(attr::kDimLabels);
  const Literal input = AsFactor(call.operand(0), call.shape.element_type());
  const Dimensions strides = RowMajorStrides(SizesOf(input));
  const int64_t batch = strides[labels.input_batch];
  const int64_t feature = strides[labels.input_feature];
  const int64_t group =
      call.Get(attr::kBatchGroupCount) > 1 ? sizes.batch * batch : sizes.inputs * feature;
  return SpatialFirst(input, labels.input_spatial, {sizes.batch, sizes.groups, sizes.inputs},
                      {batch, group, feature});
}

// As [window position, group, input feature, output feature].
Literal ArrangeWeights(const Invocation& call, const ConvolutionSizes& sizes) {
  const ConvolutionDimensions& labels = call.Get(attr::kDimLabels);
  const Window& window = call.Get(attr::kWindow);
  Dimensions reversed;
  for (size_t d = 0; d < window.size(); ++d) {
    if (window[d].reversed) reversed.push_back(labels.kernel_spatial[d]);
  }
  const Literal weights = Reversed(AsFactor(call.operand(1), call.shape.element_type()), reversed);
  const Dimensions strides = RowMajorStrides(SizesOf(weights));
  const int64_t output = strides[labels.kernel_output_feature];
  return SpatialFirst(weights, labels.kernel_spatial, {sizes.groups, sizes.inputs, sizes.outputs},
                      {sizes.outputs * output, strides[labels.kernel_input_feature], output});
}

// Where a dot wraps, XLA's evaluator saturates a convolution of a byte or more.
void SaturateSums(Literal& sums, ElementType type) {
  const IntegerRange range(type);
  if (IsSigned(type)) {
    for (int64_t& sum : sums.mutable_data<int64_t>()) {
      sum = std::clamp(sum, range.min, static_cast<int64_t>(range.max));
    }
  } else {
    for (uint64_t& sum : sums.mutable_data<uint64_t>()) sum = std::min(sum, range.max);
  }
}

// Adds to `sums`, which is [spatial..., batch, output feature]. The boxes of a tap move all that
// lies at one spatial position as one element.
absl::Status Convolve(const Invocation& call, const ConvolutionSizes& sizes, Literal& sums) {
  const ConvolutionDimensions& labels = call.Get(attr::kDimLabels);
  const Literal input = ArrangeInput(call, sizes);
  const Literal weights = ArrangeWeights(call, sizes);
  const int64_t width = WidthOf(sums);
  const int64_t input_row = sizes.groups * sizes.inputs;
  const int64_t sum_row = sizes.groups * sizes.outputs;
  std::vector<std::byte> input_buffer;
  std::vector<std::byte> sum_buffer;
  const auto add_tap = [&](const Tap& tap) {
    const std::byte* lhs =
        tap.inputs.Read(AddressOf(input), sizes.batch * input_row * width, input_buffer);
    std::byte* sum = tap.outputs.Read(AddressOf(sums), sizes.batch * sum_row * width, sum_buffer);
    for (int64_t group = 0; group < sizes.groups; ++group) {
      const int64_t matrix = tap.position * sizes.groups + group;
      AddProduct(TypeOf(sums), {.rows = tap.inputs.count() * sizes.batch,
                                .depth = sizes.inputs,
                                .columns = sizes.outputs,
                                .lhs = lhs + group * sizes.inputs * width,
                                .lhs_stride = input_row,
                                .rhs = AddressOf(weights, matrix * sizes.inputs * sizes.outputs),
                                .sum = sum + group * sizes.outputs * width,
                                .sum_stride = sum_row});
    }
    tap.outputs.Write(sum, sizes.batch * sum_row * width, MutableAddressOf(sums));
    return absl::OkStatus();
  };
  return ForEachTap(call.Get(attr::kWindow), Pick(SizesOf(call.operand(0)), labels.input_spatial),
                    Pick(call.shape.dimensions(), labels.output_spatial), add_tap);
}

}  // namespace

Result EvaluateConvolution(const Invocation& call) {
  if (!call.operand(1).shape().is_array() || call.instruction.Has(attr::kSparsityConfig)) {
    return NoValue("sparse weights are not supported");
  }
  if (CountOf(call.operand(0)) == 0) return Literal::Zeros(call.shape);
  const ConvolutionSizes sizes = MeasureConvolution(call);
  const double taps = TapCount(call.Get(attr::kWindow));
  const double updates = taps * call.shape.element_count();
  Cost cost = ProductCost(call, updates * sizes.inputs);
  cost.work += taps * kStartupWork + updates;
  HLO_RETURN_IF_ERROR(call.Afford(cost));

  const ConvolutionDimensions& labels = call.Get(attr::kDimLabels);
  const ElementType type = call.shape.element_type();
  const Dimensions order =
      Concatenated(labels.output_spatial, {labels.output_batch, labels.output_feature});
  Literal sums =
      Literal::Zeros(Shape::Array(ComputeType(type), Pick(call.shape.dimensions(), order)));
  HLO_RETURN_IF_ERROR(Convolve(call, sizes, sums));
  if (IsInteger(type) && BitWidth(type) >= 8) SaturateSums(sums, type);
  return Untransposed(ConvertTo(sums, type), order);
}

}  // namespace hlo::eval
