// convolution, as one matrix product for each tap and group. Holes are left out rather than
// multiplied as zeros, so an infinite weight over padding makes no NaN.

#include <algorithm>
#include <cstring>
#include <optional>
#include <vector>

#include "lib/eval/arrays.h"
#include "lib/eval/convert.h"
#include "lib/eval/eigen/dense.h"
#include "lib/eval/kernels.h"
#include "lib/eval/products.h"
#include "lib/eval/window.h"
#include "lib/types/integer_range.h"

namespace hlo::eval {
namespace {

struct ConvolutionSizes {
  bool is_depthwise() const { return inputs == 1 && outputs == 1; }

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
Literal SpatialFirst(const Literal& array, IntSpan spatial, IntSpan sizes, IntSpan strides) {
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
      sum = std::clamp(sum, range.min(), static_cast<int64_t>(range.max()));
    }
  } else {
    for (uint64_t& sum : sums.mutable_data<uint64_t>()) sum = std::min(sum, range.max());
  }
}

// `first` is the product of the first group. Those of the others lie beside it.
void AddGroupProducts(ElementType type, const ConvolutionSizes& sizes, const MatrixProduct& first) {
  MatrixProduct product = first;
  if (sizes.is_depthwise()) {
    product.depth = product.columns = sizes.groups;
    return AddDiagonalProduct(type, product);
  }
  for (int64_t group = 0; group < sizes.groups; ++group) {
    const int64_t bytes = group * ByteWidth(type);
    product.lhs = static_cast<const std::byte*>(first.lhs) + bytes * sizes.inputs;
    product.rhs = static_cast<const std::byte*>(first.rhs) + bytes * sizes.inputs * sizes.outputs;
    product.sum = static_cast<std::byte*>(first.sum) + bytes * sizes.outputs;
    AddProduct(type, product);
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
    AddGroupProducts(TypeOf(sums), sizes,
                     {.rows = tap.inputs.count() * sizes.batch,
                      .depth = sizes.inputs,
                      .columns = sizes.outputs,
                      .lhs = lhs,
                      .lhs_stride = input_row,
                      .rhs = AddressOf(weights, tap.position * input_row * sizes.outputs),
                      .sum = sum,
                      .sum_stride = sum_row});
    tap.outputs.Write(sum, sizes.batch * sum_row * width, MutableAddressOf(sums));
    return absl::OkStatus();
  };
  return ForEachTap(call.Get(attr::kWindow), Pick(SizesOf(call.operand(0)), labels.input_spatial),
                    Pick(call.shape.dimensions(), labels.output_spatial), add_tap);
}

Result ConvolveArrays(const Invocation& call) {
  const ConvolutionSizes sizes = MeasureConvolution(call);
  const double taps = TapCount(call.Get(attr::kWindow));
  const double updates = taps * call.shape.element_count();
  Cost cost = ProductCost(call, updates * sizes.inputs);
  cost.work += taps * kStartupWork + updates;
  // Each group touches a little of every row, which costs a cache line.
  constexpr double kWorkPerRowOfGroup = 16;
  if (sizes.groups > 1 && sizes.outputs > 0 && !sizes.is_depthwise()) {
    cost.work += kWorkPerRowOfGroup * updates / sizes.outputs;
  }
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

// Sparse weights are two arrays, as a pair or as two operands. For each block of input features,
// they hold the one weight that is not zero, and its position in the block.
Result DenseWeights(const Invocation& call) {
  const Literal& given = call.operand(1);
  const Literal& values = given.shape().is_tuple() ? given.elements()[0] : given;
  const auto& [sparse_input, sparsity] = call.Get(attr::kSparsityConfig);
  if (sparse_input && sparse_input->positions_operand) return NoValue("its input is sparse");
  if (!sparsity) return values;
  const Literal* positions = given.shape().is_tuple() ? &given.elements()[1] : nullptr;
  if (sparsity->positions_operand) positions = &call.operand(*sparsity->positions_operand);
  const int64_t features = call.Get(attr::kDimLabels).kernel_input_feature;
  if (positions == nullptr || !positions->shape().is_array() ||
      SizesOf(*positions) != SizesOf(values) || sparsity->dimension != features ||
      sparsity->stride != 1) {
    return NoValue("its weights have no positions within blocks of adjacent input features");
  }
  const int64_t block = sparsity->block_size;
  const double bytes = BytesAs(values, TypeOf(values)) * static_cast<double>(block);
  HLO_RETURN_IF_ERROR(call.Afford({.work = bytes, .bytes = bytes}));
  Dimensions sizes = Concatenated(SizesOf(values), {});
  sizes[features] *= block;
  Literal dense = Literal::Zeros(Shape::Array(TypeOf(values), sizes));
  const int64_t run = RowMajorStrides(sizes)[features];
  for (int64_t i = 0; i < CountOf(values); ++i) {
    const int64_t position = positions->GetInt(i);
    if (position < 0 || position >= block) return Error("a weight lies outside its block");
    std::memcpy(MutableAddressOf(dense, (i / run * block + position) * run + i % run),
                AddressOf(values, i), WidthOf(values));
  }
  return dense;
}

}  // namespace

Result EvaluateConvolution(const Invocation& call) {
  if (CountOf(call.operand(0)) == 0) return Literal::Zeros(call.shape);
  HLO_ASSIGN_OR_RETURN(const Literal weights, DenseWeights(call));
  return ConvolveArrays(call.With({call.operand(0), weights}, call.shape));
}

}  // namespace hlo::eval
