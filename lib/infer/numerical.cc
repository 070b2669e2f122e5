// Shape rules of Fourier transforms, matrix solvers and batch normalization.

#include "lib/infer/layouts.h"
#include "lib/infer/rules.h"

namespace hlo::shape_rule {
namespace {

// The number of frequencies in the transform of `length` real numbers.
int64_t HalfSpectrum(int64_t length) { return length == 0 ? 0 : length / 2 + 1; }

// The last dimensions of the operand are the lengths, but the very last one is `last`.
absl::Status CheckFftSizes(Inference& op, const IntList& lengths, int64_t last) {
  Dimensions needed(lengths.begin(), lengths.end());
  needed.back() = last;
  if (op.shape(0).dimensions().last(needed.size()) == absl::MakeConstSpan(needed)) {
    return absl::OkStatus();
  }
  return op.Reject("needs last dimensions of sizes {} for fft_length={}, but got {}", needed,
                   lengths, op.operand(0));
}

absl::Status CheckSquareMatrices(Inference& op) {
  const Shape a = op.shape(0);
  if (!IsFloat(a.element_type()) && !IsComplex(a.element_type())) {
    return op.Reject("needs floating-point or complex elements, but got {}", op.operand(0));
  }
  if (a.rank() < 2 || !SizesMatch(a.dimension(a.rank() - 2), a.dimension(a.rank() - 1))) {
    return op.Reject("needs square matrices in the last two dimensions, but got {}", op.operand(0));
  }
  return absl::OkStatus();
}

}  // namespace

ShapeOr Fft(Inference& op) {
  const Shape value = op.shape(0);
  const ElementType type = value.element_type();
  const IntList& lengths = op.Get(attr::kFftLength);
  if (lengths.empty() || lengths.size() > 3 || std::ssize(lengths) > value.rank()) {
    return op.Reject("needs 1 to 3 lengths, and at most the rank of {}, but has fft_length={}",
                     op.operand(0), lengths);
  }
  const FftType kind = op.Get(attr::kFftType);
  const bool takes_reals = kind == FftType::kRfft;
  if (takes_reals ? type != ElementType::kF32 && type != ElementType::kF64 : !IsComplex(type)) {
    return op.Reject("needs {} elements for {}, but got {}", takes_reals ? "f32 or f64" : "complex",
                     ToString(kind), op.operand(0));
  }
  if (kind == FftType::kFft || kind == FftType::kIfft) return value;

  const int64_t length = lengths.back();
  if (length < 0) return op.Reject("needs lengths of 0 or more, but has fft_length={}", lengths);
  if (takes_reals) {
    HLO_RETURN_IF_ERROR(CheckFftSizes(op, lengths, length));
    return Retyped(WithDimension(value, value.rank() - 1, HalfSpectrum(length)),
                   type == ElementType::kF32 ? ElementType::kC64 : ElementType::kC128);
  }
  const bool is_empty = length == 0 && value.dimensions().back() == 0;
  HLO_RETURN_IF_ERROR(CheckFftSizes(op, lengths, is_empty ? 0 : length / 2 + 1));
  return Retyped(WithDimension(value, value.rank() - 1, length), ComponentType(type));
}

ShapeOr Cholesky(Inference& op) {
  HLO_RETURN_IF_ERROR(CheckSquareMatrices(op));
  return op.shape(0);
}

ShapeOr TriangularSolve(Inference& op) {
  HLO_RETURN_IF_ERROR(CheckSquareMatrices(op));
  const Shape a = op.shape(0);
  const Shape b = op.shape(1);
  const int64_t batch_rank = a.rank() - 2;
  if (b.element_type() != a.element_type() || b.rank() != a.rank() ||
      b.dimensions().first(batch_rank) != a.dimensions().first(batch_rank)) {
    return op.Reject("needs operands of one type, rank and batch size, but got {} and {}",
                     op.operand(0), op.operand(1));
  }
  const bool left_side = op.Get(attr::kLeftSide);
  if (!SizesMatch(b.dimension(batch_rank + (left_side ? 0 : 1)), a.dimensions().back())) {
    return op.Reject("needs a right-hand side with as many {} as {}, but got {}",
                     left_side ? "rows" : "columns", op.operand(0), op.operand(1));
  }
  if (op.Get(attr::kTransposeA) == TransposeKind::kInvalid) {
    return op.Reject("needs transpose_a to be NO_TRANSPOSE, TRANSPOSE or ADJOINT");
  }
  return b;
}

ShapeOr BatchNorm(Inference& op) {
  const Shape value = op.shape(0);
  const int64_t feature = op.Get(attr::kFeatureIndex);
  if (!InRange(feature, value.rank())) {
    return op.Reject("needs a dimension of {} as feature_index, but has {}", op.operand(0),
                     feature);
  }
  if (!IsFloat(value.element_type())) {
    return op.Reject("needs floating-point elements, but got {}", op.operand(0));
  }
  Extents features;
  features.AppendFrom(value, feature);
  HLO_ASSIGN_OR_RETURN(const Shape per_feature, op.Array(value.element_type(), features));
  for (int64_t i = 1; i < op.operand_count(); ++i) {
    const bool is_gradient = op.opcode() == Opcode::kBatchNormGrad && i == 4;
    const Shape needed = is_gradient ? value : per_feature;
    if (CompatibleIgnoringPrecision(op.shape(i), needed)) continue;
    return op.Reject("needs {} as operand {}, with one entry for each {}, but got {}", needed, i,
                     is_gradient ? "element" : "feature", op.operand(i));
  }
  if (op.opcode() == Opcode::kBatchNormInference) return value;
  return op.Tuple({value, per_feature, per_feature});
}

}  // namespace hlo::shape_rule
