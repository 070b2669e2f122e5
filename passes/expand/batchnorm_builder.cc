// The steps that the expansions of the three batch-norm operations are made of.

#include "passes/expand/batchnorm_builder.h"

#include <cstdint>

#include "lib/build/arrays.h"

namespace hlo {

BatchNormBuilder::BatchNormBuilder(const Instruction& norm, std::optional<ElementType> working_type,
                                   Rewriter& rewriter)
    : norm_(norm),
      rewriter_(rewriter),
      feature_index_(norm.Get(attr::kFeatureIndex)),
      converts_(working_type.has_value()) {
  for (Instruction* operand : norm.operands()) {
    operands_.push_back(working_type ? rewriter.Convert(operand, *working_type) : operand);
  }
  batch_dimensions_ = OtherDimensions(full().rank(), {feature_index_});
  along_features_ = WithDimensions({feature_index_});
  along_batch_ = WithDimensions(batch_dimensions_);
}

Instruction* BatchNormBuilder::Zero() { return rewriter_.Scalar(full().element_type(), 0); }

Instruction* BatchNormBuilder::Epsilon() {
  return rewriter_.Scalar(full().element_type(), norm_.Get(attr::kEpsilon));
}

Instruction* BatchNormBuilder::DimensionSize(int64_t d) {
  return rewriter_.Add({Opcode::kGetDimensionSize,
                        Shape::Scalar(ElementType::kS32),
                        {operand(0)},
                        WithDimensions({d})});
}

Instruction* BatchNormBuilder::Count() {
  double bound = 1;
  for (const int64_t d : batch_dimensions_) {
    bound *= static_cast<double>(std::max<int64_t>(full().dimension(d), 1));
  }
  if (bound > INT32_MAX) return LargeCount();

  Instruction* count = rewriter_.Scalar(ElementType::kS32, 1);
  for (const int64_t d : batch_dimensions_) {
    count = Multiply(count->shape(), DimensionSize(d), count);
  }
  return rewriter_.Convert(count, full().element_type());
}

// XLA multiplies the sizes as s32, which would overflow here. No run-time size is beyond an s32.
Instruction* BatchNormBuilder::LargeCount() {
  const ElementType type = full().element_type();
  Instruction* count = rewriter_.Scalar(type, 1);
  for (const int64_t d : batch_dimensions_) {
    const int64_t bound = full().dimension(d);
    Instruction* size = bound > INT32_MAX ? rewriter_.Scalar(type, static_cast<double>(bound))
                                          : rewriter_.Convert(DimensionSize(d), type);
    count = Multiply(count->shape(), size, count);
  }
  return count;
}

Computation* BatchNormBuilder::Adder() {
  const Shape scalar = Shape::Scalar(full().element_type());
  Builder b(*rewriter_.module().NewComputation("scalar_add_computation"));
  b.BuildFor(&norm_);
  Instruction* lhs = b.Parameter(0, scalar, "scalar_lhs");
  Instruction* rhs = b.Parameter(1, scalar, "scalar_rhs");
  b.computation().set_root(b.Add({Opcode::kAdd, scalar, {lhs, rhs}}));
  b.computation().set_location(norm_.location());
  return b.module().AddComputation(&b.computation());
}

Instruction* BatchNormBuilder::Splat(Instruction* scalar, Shape shape) {
  return rewriter_.Broadcast(scalar, shape.Static(), {});
}

Instruction* BatchNormBuilder::Spread(Instruction* per_feature) {
  const DynamicMask dynamic = per_feature->shape().dynamic_mask() << feature_index_;
  const Shape shape = full().dynamic_mask() == dynamic ? full() : full().WithDynamicMask(dynamic);
  return rewriter_.Add({Opcode::kBroadcast, shape, {per_feature}, along_features_});
}

Instruction* BatchNormBuilder::Sum(Instruction* x, Instruction* zero, Computation* adder) {
  return rewriter_.Add({Opcode::kReduce, features(), {x, zero}, along_batch_, {adder}});
}

Instruction* BatchNormBuilder::Add(Shape shape, Instruction* x, Instruction* y) {
  return rewriter_.Add({Opcode::kAdd, shape, {x, y}});
}

Instruction* BatchNormBuilder::Subtract(Shape shape, Instruction* x, Instruction* y) {
  return rewriter_.Add({Opcode::kSubtract, shape, {x, y}});
}

Instruction* BatchNormBuilder::Multiply(Shape shape, Instruction* x, Instruction* y) {
  return rewriter_.Add({Opcode::kMultiply, shape, {x, y}});
}

Instruction* BatchNormBuilder::Divide(Shape shape, Instruction* x, Instruction* y) {
  return rewriter_.Add({Opcode::kDivide, shape, {x, y}});
}

Instruction* BatchNormBuilder::InverseDeviation(Shape shape, Instruction* variance,
                                                Instruction* epsilon) {
  return rewriter_.Add({Opcode::kRsqrt, shape, {Add(shape, variance, epsilon)}});
}

Instruction* BatchNormBuilder::Finish(std::vector<Instruction*> results) {
  const Shape shape = norm_.shape();
  for (size_t i = 0; i < results.size(); ++i) {
    const Shape wanted = shape.is_tuple() ? shape.element(i) : shape;
    results[i] = rewriter_.Convert(results[i], wanted.element_type());
  }
  Annotate();
  return shape.is_tuple() ? rewriter_.Tuple(results) : results[0];
}

// Steps that are shaped like the activations are sharded like the first result. The others are
// small, and go wherever the batch norm runs.
void BatchNormBuilder::Annotate() {
  for (Instruction* step : rewriter_.built()) step->set_metadata(norm_.metadata());
  const Interned<Sharding> sharding = norm_.sharding();
  if (!sharding) return;
  const Interned<Sharding> of_activations =
      norm_.shape().is_tuple() ? ElementSharding(sharding, norm_.shape(), 0) : sharding;
  const std::optional<int64_t> device = sharding->UniqueDevice();
  const Interned<Sharding> of_others =
      device ? Sharding::OnDevice(*device) : Sharding::Replicated();
  for (Instruction* step : rewriter_.built()) {
    const Shape shape =
        converts_ ? step->shape().WithElementType(full().element_type()) : step->shape();
    step->set_sharding(shape == full() ? of_activations : of_others);
  }
}

}  // namespace hlo
