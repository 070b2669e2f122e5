// The steps that the expansions of the three batch-norm operations are made of.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "lib/rewrite/rewriter.h"

namespace hlo {

// Builds for one batch norm. As in XLA, shapes are assigned and not inferred, so that they keep the
// operands' layouts.
class BatchNormBuilder {
 public:
  // With a `working_type`, the operands are converted to it at once. Without one, each step has the
  // type of the operand that gives it its shape.
  BatchNormBuilder(const Instruction& norm, std::optional<ElementType> working_type,
                   Rewriter& rewriter);

  Instruction* operand(int64_t i) const { return operands_[i]; }
  // The shapes of the activations, and of a value for each feature.
  Shape full() const { return operands_[0]->shape(); }
  Shape features() const { return operands_[1]->shape(); }

  Instruction* Zero();
  Instruction* Epsilon();
  // The number of elements that share a feature.
  Instruction* Count();
  // A new computation that adds two scalars.
  Computation* Adder();

  // A scalar, broadcast to `shape` without its dynamic marks.
  Instruction* Splat(Instruction* scalar, Shape shape);
  // A value for each feature, broadcast to the shape of the activations.
  Instruction* Spread(Instruction* per_feature);
  // Over all dimensions but the feature one.
  Instruction* Sum(Instruction* x, Instruction* zero, Computation* adder);

  Instruction* Add(Shape shape, Instruction* x, Instruction* y);
  Instruction* Subtract(Shape shape, Instruction* x, Instruction* y);
  Instruction* Multiply(Shape shape, Instruction* x, Instruction* y);
  Instruction* Divide(Shape shape, Instruction* x, Instruction* y);
  // rsqrt(variance + epsilon).
  Instruction* InverseDeviation(Shape shape, Instruction* variance, Instruction* epsilon);

  // Converts the results to the batch norm's types, gives all steps its metadata and a sharding,
  // and returns the value that replaces it.
  Instruction* Finish(std::vector<Instruction*> results);

 private:
  Instruction* DimensionSize(int64_t d);
  Instruction* LargeCount();
  void Annotate();

  const Instruction& norm_;
  Rewriter& rewriter_;
  const int64_t feature_index_;
  const bool converts_;
  std::vector<Instruction*> operands_;
  Dimensions batch_dimensions_;
  Attributes along_features_;
  Attributes along_batch_;
};

}  // namespace hlo
