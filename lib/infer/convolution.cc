// The shape rule of convolution, and the arithmetic of windows.

#include <optional>

#include "lib/infer/rules.h"
#include "lib/infer/sizes.h"
#include "lib/support/limits.h"

namespace hlo::shape_rule {
namespace {

// Without `idx`, a sparse kernel comes as a pair of its values and their positions.
Shape KernelOf(const Inference& op) {
  const Shape kernel = op.shape(1);
  return kernel.is_tuple() && kernel.tuple_size() == 2 ? kernel.element(0) : kernel;
}

bool LabelsEveryDimension(int64_t first, int64_t second, const IntList& spatial, int64_t rank) {
  if (std::ssize(spatial) + 2 != rank || rank > kMaxRank) return false;
  DimensionSet seen;
  for (int64_t i = 0; i < rank; ++i) {
    const int64_t d = i == 0 ? first : i == 1 ? second : spatial[i - 2];
    if (!InRange(d, rank) || seen.contains(d)) return false;
    seen.insert(d);
  }
  return true;
}

absl::Status CheckPositionOperands(Inference& op) {
  const SparsityConfig& config = op.Get(attr::kSparsityConfig);
  const auto names_operand = [](const auto& side) { return side && side->positions_operand; };
  if (op.operand_count() <= 2 && !names_operand(config.lhs) && !names_operand(config.rhs)) {
    return op.RequireOperands(2);
  }
  HLO_RETURN_IF_ERROR(op.RequireArrays(op.operands()));
  for (const std::optional<SparsityConfig::Side>& side : {config.lhs, config.rhs}) {
    if (!side) continue;
    const int64_t number = side->positions_operand.value_or(0);
    if (number < 2 || number >= op.operand_count()) {
      return op.Reject(
          "needs an idx that names an operand after the first two, but has idx={} and {}", number,
          Counted(op.operand_count(), "operand"));
    }
  }
  if (config.lhs && config.rhs && config.lhs->positions_operand == config.rhs->positions_operand) {
    return op.Reject("needs an idx of its own for each sparse side");
  }
  return absl::OkStatus();
}

absl::Status CheckLabels(Inference& op, const ConvolutionDimensions& labels) {
  const int64_t rank = std::ssize(labels.input_spatial) + 2;
  for (const int64_t i : {0, 1}) {
    const Shape array = i == 0 ? op.shape(0) : KernelOf(op);
    if (array.rank() == rank) continue;
    return op.Reject("needs arrays of rank {} for its dim_labels, but got {}", rank, op.operand(i));
  }
  if (!LabelsEveryDimension(labels.input_batch, labels.input_feature, labels.input_spatial, rank) ||
      !LabelsEveryDimension(labels.kernel_input_feature, labels.kernel_output_feature,
                            labels.kernel_spatial, rank) ||
      !LabelsEveryDimension(labels.output_batch, labels.output_feature, labels.output_spatial,
                            rank)) {
    return op.Reject("needs dim_labels that name each of {} dimensions once in all three parts",
                     rank);
  }
  if (const int64_t count = std::ssize(op.Get(attr::kWindow)); count != rank - 2) {
    return op.Reject("needs a window with {}, as in its dim_labels, but that has {}",
                     Counted(rank - 2, "dimension"), count);
  }
  return absl::OkStatus();
}

absl::Status CheckFeatures(Inference& op, const ConvolutionDimensions& labels) {
  const int64_t feature_groups = op.Get(attr::kFeatureGroupCount);
  const int64_t batch_groups = op.Get(attr::kBatchGroupCount);
  if (feature_groups < 1 || batch_groups < 1 || (feature_groups > 1 && batch_groups > 1)) {
    return op.Reject(
        "needs positive group counts, one of them 1, but has feature_group_count={} and "
        "batch_group_count={}",
        feature_groups, batch_groups);
  }
  const Shape kernel = KernelOf(op);
  WideSize per_group = kernel.dimension(labels.kernel_input_feature);
  if (const std::optional<SparsityConfig::Side>& sparse = op.Get(attr::kSparsityConfig).rhs) {
    if (sparse->non_zeros != 1) {
      return op.Reject("needs a kernel sparsity of 1xN, but has {}x{}", sparse->non_zeros,
                       sparse->block_size);
    }
    per_group *= sparse->block_size;
  }
  const int64_t features = op.shape(0).dimension(labels.input_feature);
  if (features % feature_groups != 0 || features / feature_groups != per_group) {
    return op.Reject("needs {} of {} input features for the kernel {}, but {} has {} in all",
                     Counted(feature_groups, "group"), NarrowSize(per_group).value_or(INT64_MAX),
                     op.operand(1), op.operand(0), features);
  }
  const int64_t outputs = kernel.dimension(labels.kernel_output_feature);
  if (const int64_t groups = feature_groups * batch_groups; outputs % groups != 0) {
    return op.Reject("cannot split the {} output features of {} into {} groups", outputs,
                     op.operand(1), groups);
  }
  if (kernel.is_dynamic_dimension(labels.kernel_output_feature) && outputs != Shape::kUnbounded) {
    return op.Reject("needs a static number of output features, but got {}", op.operand(1));
  }
  if (const int64_t batch = op.shape(0).dimension(labels.input_batch); batch % batch_groups != 0) {
    return op.Reject("cannot split the batch of {} in {} into {} groups", batch, op.operand(0),
                     batch_groups);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<int64_t> WindowCount(Inference& op, const WindowDimension& window, int64_t size) {
  if (window.size < 1 || window.stride < 1 || window.base_dilation < 1 ||
      window.window_dilation < 1) {
    return op.Reject(
        "needs positive numbers in its window, but has size={} stride={} lhs_dilate={} "
        "rhs_dilate={}",
        window.size, window.stride, window.base_dilation, window.window_dilation);
  }
  if (size == Shape::kUnbounded) return size;
  const WideSize padded =
      DilatedSize(size, window.base_dilation) + window.pad_low + window.pad_high;
  if (padded < 0) {
    return op.Reject(
        "has pad={}_{} in its window, which cuts off more than the {} elements there are",
        window.pad_low, window.pad_high, size);
  }
  const WideSize span = DilatedSize(window.size, window.window_dilation);
  if (!NarrowSize(padded) || !NarrowSize(span)) {
    return op.Reject("has a window whose dilation or padding overflows a size");
  }
  return span > padded ? 0 : static_cast<int64_t>(padded - span) / window.stride + 1;
}

ShapeOr Convolution(Inference& op) {
  const ConvolutionDimensions& labels = op.Get(attr::kDimLabels);
  HLO_RETURN_IF_ERROR(CheckPositionOperands(op));
  HLO_RETURN_IF_ERROR(CheckLabels(op, labels));
  HLO_RETURN_IF_ERROR(CheckFeatures(op, labels));
  const Shape input = op.shape(0);
  const Shape kernel = KernelOf(op);
  const Window& window = op.Get(attr::kWindow);

  Dimensions sizes(input.rank());
  DynamicMask dynamic = 0;
  const int64_t batch = input.dimension(labels.input_batch);
  sizes[labels.output_batch] =
      batch == Shape::kUnbounded ? batch : batch / op.Get(attr::kBatchGroupCount);
  if (input.is_dynamic_dimension(labels.input_batch))
    dynamic |= DynamicMask{1} << labels.output_batch;
  sizes[labels.output_feature] = kernel.dimension(labels.kernel_output_feature);
  for (size_t i = 0; i < window.size(); ++i) {
    const int64_t in_input = labels.input_spatial[i];
    const int64_t in_kernel = labels.kernel_spatial[i];
    if (window[i].size != kernel.dimension(in_kernel)) {
      return op.Reject("needs a window of the kernel's size, but has {} for dimension {} of {}",
                       window[i].size, in_kernel, op.operand(1));
    }
    HLO_ASSIGN_OR_RETURN(sizes[labels.output_spatial[i]],
                         WindowCount(op, window[i], input.dimension(in_input)));
    if (input.is_dynamic_dimension(in_input) || kernel.is_dynamic_dimension(in_kernel)) {
      dynamic |= DynamicMask{1} << labels.output_spatial[i];
    }
  }
  HLO_ASSIGN_OR_RETURN(const ElementType type, ProductType(op, input, kernel));
  return op.Array(type, sizes, dynamic);
}

}  // namespace hlo::shape_rule
