// Lowers the three batch-norm operations to arithmetic and reductions.
//
// The steps are created in XLA's order, which decides their names. That is why some are built well
// before their first use, and why equal ones are not shared.

#include "passes/expand/batchnorm_expander.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "passes/expand/batchnorm_builder.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// y = (x - mean) * rsqrt(variance + epsilon) * scale + offset, with the moments of x itself.
Instruction* ExpandTraining(BatchNormBuilder& b, const BatchNormExpanderOptions& options) {
  const Shape full = b.full();
  const Shape features = b.features();
  Instruction* x = b.operand(0);
  Instruction* zero = b.Zero();
  Instruction* epsilon = b.Splat(b.Epsilon(), full);
  Instruction* count = b.Count();
  Instruction* scale = b.Spread(b.operand(1));
  Instruction* offset = b.Spread(b.operand(2));
  Computation* adder = b.Adder();
  const auto average = [&](Instruction* sum) {
    return b.Divide(features, sum, b.Splat(count, features));
  };

  Instruction* mean = nullptr;
  Instruction* variance = nullptr;
  Instruction* centered = nullptr;
  if (options.stable_variance) {
    mean = average(b.Sum(x, zero, adder));
    centered = b.Subtract(full, x, b.Spread(mean));
    variance = average(b.Sum(b.Multiply(full, centered, centered), zero, adder));
  } else {
    Instruction* squares = b.Multiply(full, x, x);
    Instruction* sum = b.Sum(x, zero, adder);
    Instruction* sum_of_squares = b.Sum(squares, zero, adder);
    mean = average(sum);
    Instruction* spread_mean = b.Spread(mean);
    Instruction* mean_square = average(sum_of_squares);
    variance = b.Subtract(features, mean_square, b.Multiply(features, mean, mean));
    centered = b.Subtract(full, x, spread_mean);
  }

  Instruction* spread_variance = b.Spread(variance);
  Instruction* factor = b.InverseDeviation(spread_variance->shape(), spread_variance, epsilon);
  Instruction* scaled = b.Multiply(full, b.Multiply(full, centered, factor), scale);
  return b.Finish({b.Add(full, scaled, offset), mean, variance});
}

// With gain = scale * rsqrt(variance + epsilon), y = x * gain + (offset - mean * gain). The stable
// form is y = (x - mean) * gain + offset.
Instruction* ExpandInference(BatchNormBuilder& b, const BatchNormExpanderOptions& options) {
  const Shape full = b.full();
  const Shape features = b.features();
  Instruction* x = b.operand(0);
  Instruction* shift = b.operand(2);
  Instruction* mean = b.operand(3);
  Instruction* epsilon = b.Splat(b.Epsilon(), features);
  Instruction* gain =
      b.Multiply(features, b.operand(1), b.InverseDeviation(features, b.operand(4), epsilon));
  if (options.stable_variance) {
    x = b.Subtract(full, x, b.Spread(mean));
  } else {
    shift = b.Subtract(features, shift, b.Multiply(features, mean, gain));
  }
  Instruction* scaled = b.Multiply(full, x, b.Spread(gain));
  return b.Finish({b.Add(full, scaled, b.Spread(shift))});
}

// With c = x - mean, v = variance + epsilon, and n elements for each feature:
//
//   d_offset = sum(dy)
//   d_scale  = sum(dy * c) * rsqrt(v)
//   dx       = scale * rsqrt(v) / n * (n * dy - d_offset - c * sum(dy * c) / v)
Instruction* ExpandGrad(BatchNormBuilder& b) {
  const Shape full = b.full();
  const Shape features = b.features();
  Instruction* dy = b.operand(4);
  Instruction* count = b.Count();
  Instruction* zero = b.Zero();
  Instruction* epsilon = b.Epsilon();
  Instruction* full_epsilon = b.Splat(epsilon, full);
  Instruction* feature_epsilon = b.Splat(epsilon, features);
  Instruction* scale = b.Spread(b.operand(1));
  Instruction* variance = b.Spread(b.operand(3));
  Instruction* mean = b.Spread(b.operand(2));
  Instruction* full_factor = b.InverseDeviation(variance->shape(), variance, full_epsilon);
  Instruction* feature_factor = b.InverseDeviation(features, b.operand(3), feature_epsilon);

  Instruction* centered = b.Subtract(full, b.operand(0), mean);
  Instruction* products = b.Multiply(full, dy, centered);
  Computation* adder = b.Adder();
  Instruction* correlation = b.Sum(products, zero, adder);
  Instruction* d_offset = b.Sum(dy, zero, adder);
  Instruction* d_scale = b.Multiply(features, correlation, feature_factor);

  Instruction* mean_term = b.Spread(d_offset);
  Instruction* weighted = b.Multiply(full, b.Spread(correlation), centered);
  Instruction* variance_term =
      b.Divide(full, weighted, b.Add(variance->shape(), variance, full_epsilon));
  const Shape gain_shape = scale->shape().WithDynamicMask(scale->shape().dynamic_mask() |
                                                          full_factor->shape().dynamic_mask());
  Instruction* gain = b.Multiply(gain_shape, scale, full_factor);
  gain = b.Divide(gain_shape, gain, b.Splat(count, full));
  Instruction* total = b.Multiply(dy->shape(), dy, b.Splat(count, full));
  total = b.Subtract(full, b.Subtract(full, total, mean_term), variance_term);
  return b.Finish({b.Multiply(full, gain, total), d_scale, d_offset});
}

// XLA's steps take their types from operands 0 and 1, which works only if the results have those.
bool ResultsHaveOperandTypes(const Instruction& norm) {
  const Shape shape = norm.shape();
  if (!shape.is_tuple()) return shape.element_type() == norm.operand(0)->element_type();
  return shape.element(0).element_type() == norm.operand(0)->element_type() &&
         shape.element(1).element_type() == norm.operand(1)->element_type() &&
         shape.element(2).element_type() == norm.operand(1)->element_type();
}

// The one type to compute in, which holds any operand; none for XLA's expansion.
std::optional<ElementType> WorkingType(const Instruction& norm,
                                       const BatchNormExpanderOptions& options) {
  if (!options.stable_variance && ResultsHaveOperandTypes(norm)) return std::nullopt;
  const bool has_f64 = std::ranges::any_of(norm.operands(), [](const Instruction* operand) {
    return operand->element_type() == ElementType::kF64;
  });
  return has_f64 ? ElementType::kF64 : ElementType::kF32;
}

}  // namespace

PassResult RunBatchNormExpander(Module& module, const PassContext& context,
                                const BatchNormExpanderOptions& options) {
  const auto matches = [&](const Instruction& i) {
    return (i.Is(Opcode::kBatchNormTraining) && options.rewrite_training_op) ||
           (i.Is(Opcode::kBatchNormInference) && options.rewrite_inference_op) ||
           (i.Is(Opcode::kBatchNormGrad) && options.rewrite_grad_op);
  };
  const auto expand = [&](Instruction& norm, Rewriter& rewriter) {
    BatchNormBuilder b(norm, WorkingType(norm, options), rewriter);
    if (norm.Is(Opcode::kBatchNormTraining)) return ExpandTraining(b, options);
    return norm.Is(Opcode::kBatchNormGrad) ? ExpandGrad(b) : ExpandInference(b, options);
  };
  const auto replace_options = [](const Instruction& norm) {
    return ReplaceOptions{.relay = norm.Is(Opcode::kBatchNormInference)};
  };
  const Expander expander{
      .matches = matches,
      .expand = expand,
      .opcodes = {Opcode::kBatchNormTraining, Opcode::kBatchNormInference, Opcode::kBatchNormGrad},
      .order = Expander::Order::kWalk,
      .replace_options = replace_options,
      .use_fusion = options.use_fusion};
  return expander.Run(module, context);
}

PassInfo DescribeBatchNormExpander() {
  using Options = BatchNormExpanderOptions;
  PassInfo info =
      DescribePass<Options>(
          "batchnorm_expander", "Lowers batch normalization to arithmetic and reductions.",
          RunBatchNormExpander,
          {{"rewrite_training_op", &Options::rewrite_training_op, "Expand batch-norm-training."},
           {"rewrite_inference_op", &Options::rewrite_inference_op, "Expand batch-norm-inference."},
           {"rewrite_grad_op", &Options::rewrite_grad_op, "Expand batch-norm-grad."},
           {"stable_variance", &Options::stable_variance,
            "Subtract the mean first, and compute narrow floats in f32. False gives XLA's text."},
           {"use_fusion", &Options::use_fusion, "Wrap each expansion in one fusion."}})
          .Keeping([](const PassContext& /*context*/, const Options& options) {
            return options.stable_variance ? Keeps::kValueUpToRounding : Keeps::kOrdinaryValue;
          });
  info.short_name = "batchnorm";
  return info;
}

}  // namespace hlo
