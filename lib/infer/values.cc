// Shape rules of the operations that make, pack or pass on values.

#include "lib/infer/rules.h"

namespace hlo::shape_rule {

ShapeOr AsWritten(Inference& op) {
  HLO_RETURN_IF_ERROR(op.RequireWrittenShape());
  return op.written();
}

ShapeOr AsOperand(Inference& op) { return op.shape(0); }

ShapeOr Token(Inference& /*op*/) { return Shape::Token(); }

ShapeOr DeviceId(Inference& /*op*/) { return Shape::Scalar(ElementType::kU32); }

ShapeOr Iota(Inference& op) {
  HLO_RETURN_IF_ERROR(op.RequireArrayResult());
  const Shape result = op.written();
  if (const int64_t d = op.Get(attr::kIotaDimension); !InRange(d, result.rank())) {
    return op.Reject("needs a dimension of {} to count along, but has iota_dimension={}", result,
                     d);
  }
  if (result.element_type() == ElementType::kPred) {
    return op.Reject("needs numbers to count with, but has the shape {}", result);
  }
  return result;
}

ShapeOr Tuple(Inference& op) { return op.Tuple(ShapesOf(op.operands())); }

ShapeOr GetTupleElement(Inference& op) {
  const Shape tuple = op.shape(0);
  if (!tuple.is_tuple()) return op.Reject("needs a tuple, but got {}", op.operand(0));
  const int64_t index = op.Get(attr::kIndex);
  if (!InRange(index, tuple.tuple_size())) {
    return op.Reject("has index={}, but {} has {}", index, op.operand(0),
                     Counted(tuple.tuple_size(), "element"));
  }
  return tuple.element(index);
}

ShapeOr AddDependency(Inference& op) {
  HLO_RETURN_IF_ERROR(op.RequireToken(1));
  return op.shape(0);
}

ShapeOr Rng(Inference& op) {
  HLO_RETURN_IF_ERROR(op.RequireOperands(2));
  HLO_RETURN_IF_ERROR(op.RequireArrayResult());
  const ElementType type = op.written().element_type();
  if (!op.shape(0).is_scalar() || !Compatible(op.shape(0), op.shape(1)) ||
      !AlikeTypes(op.type(0), type)) {
    return op.Reject("needs two scalars of type {}, but got {} and {}", type, op.operand(0),
                     op.operand(1));
  }
  const Distribution distribution = op.Get(attr::kDistribution);
  if (distribution == Distribution::kInvalid) {
    return op.Reject("needs the distribution rng_uniform or rng_normal, but has rng_invalid");
  }
  if (distribution == Distribution::kNormal && !IsFloat(type)) {
    return op.Reject("needs floating-point elements for rng_normal, but has {}", type);
  }
  if (IsComplex(type)) return op.Reject("needs real elements for rng_uniform, but has {}", type);
  return op.written();
}

ShapeOr RngBitGenerator(Inference& op) {
  HLO_RETURN_IF_ERROR(op.RequireWrittenShape());
  const Shape result = op.written();
  if (result.is_tuple() &&
      (result.tuple_size() != 2 || !Compatible(result.element(0), op.shape(0)))) {
    return op.Reject("gives a pair of a new state {} and the bits, but has the shape {}",
                     op.operand(0), result);
  }
  return result;
}

ShapeOr RngState(Inference& /*op*/) { return Shape::Array(ElementType::kU64, {2}); }

}  // namespace hlo::shape_rule
