// Shape rules of the operations that work element by element.

#include "lib/infer/element_domain.h"
#include "lib/infer/layouts.h"
#include "lib/infer/rules.h"
#include "lib/types/float_format.h"

namespace hlo::shape_rule {
namespace {

absl::Status CheckDomain(Inference& op) {
  const ElementDomain domain = DomainOf(op.opcode());
  if (domain.contains(op.type(0))) return absl::OkStatus();
  return op.Reject("needs {} elements, but got {}", domain.name(), op.operand(0));
}

// XLA infers an omitted shape as if scalars and sizes of 1 stretched. Its verifier then refuses
// the instruction, and so does ours, since by then the shape is given.
ShapeOr StretchOperands(Inference& op, ElementType type) {
  const Shape lhs = op.shape(0).is_scalar() ? op.shape(1) : op.shape(0);
  const Shape rhs = op.shape(1).is_scalar() ? op.shape(0) : op.shape(1);
  Extents extents;
  for (int64_t d = 0; d < lhs.rank() && lhs.rank() == rhs.rank(); ++d) {
    const int64_t left = lhs.dimension(d);
    const int64_t right = rhs.dimension(d);
    if (left == 1 || (left == Shape::kUnbounded && right != 1)) {
      extents.AppendFrom(rhs, d);
    } else if (right == 1 || SizesMatch(left, right)) {
      extents.AppendFrom(lhs, d);
    }
  }
  if (std::ssize(extents.sizes()) != lhs.rank()) return op.RequireSameDimensions(op.operands());
  return op.Array(type, extents);
}

// The shape that the two operands have in common, with the wider of their types.
ShapeOr JoinOperands(Inference& op) {
  const Shape lhs = op.shape(0);
  const Shape rhs = op.shape(1);
  if (lhs == rhs && !lhs.is_unbounded()) return Retyped(lhs, lhs.element_type());
  HLO_RETURN_IF_ERROR(op.RequireAlikeTypes(op.operand(0), op.operand(1)));
  const ElementType type = WiderType(lhs.element_type(), rhs.element_type());
  if (SameDimensions(lhs, rhs) && !lhs.is_unbounded()) {
    return Retyped(lhs, type).WithDynamicMask(lhs.dynamic_mask() | rhs.dynamic_mask());
  }
  if (op.written()) HLO_RETURN_IF_ERROR(op.RequireSameDimensions(op.operands()));
  return StretchOperands(op, type);
}

absl::Status CheckScalarOrSameDimensions(Inference& op, std::string_view role, int64_t i) {
  if (op.shape(i).is_scalar() || SameDimensions(op.shape(i), op.shape(1))) return absl::OkStatus();
  return op.Reject("needs a {} that is a scalar or has the dimensions of {}, but got {}", role,
                   op.operand(1), op.operand(i));
}

}  // namespace

ShapeOr Unary(Inference& op) {
  HLO_RETURN_IF_ERROR(CheckDomain(op));
  switch (op.opcode()) {
    case Opcode::kIsFinite:
      return Retyped(op.shape(0), ElementType::kPred);
    case Opcode::kAbs:
    case Opcode::kImag:
    case Opcode::kReal:
      return IsComplex(op.type(0)) ? Retyped(op.shape(0), ComponentType(op.type(0))) : op.shape(0);
    default:
      return op.shape(0);
  }
}

ShapeOr Binary(Inference& op) {
  HLO_RETURN_IF_ERROR(CheckDomain(op));
  return JoinOperands(op);
}

ShapeOr Complex(Inference& op) {
  const ElementType part = op.type(0);
  if ((part != ElementType::kF32 && part != ElementType::kF64) || op.type(1) != part) {
    return op.Reject("needs parts that are both f32 or both f64, but got {} and {}", op.operand(0),
                     op.operand(1));
  }
  HLO_ASSIGN_OR_RETURN(const Shape parts, JoinOperands(op));
  return parts.WithElementType(part == ElementType::kF32 ? ElementType::kC64 : ElementType::kC128);
}

ShapeOr Compare(Inference& op) {
  HLO_ASSIGN_OR_RETURN(const Shape compared, JoinOperands(op));
  const ComparisonType given = op.Get(attr::kComparisonType);
  const ComparisonType usual = DefaultComparisonType(op.type(0));
  const bool fits = given == ComparisonType::kDefault || given == usual ||
                    (given == ComparisonType::kTotalOrder && IsFloat(op.type(0)));
  if (!fits && op.written()) {
    return op.Reject("needs type={} for operands of {}, but has type={}", ToString(usual),
                     op.operand(0), ToString(given));
  }
  return Retyped(compared, ElementType::kPred);
}

ShapeOr Select(Inference& op) {
  if (op.type(0) != ElementType::kPred) {
    return op.Reject("needs pred elements in operand 0, but got {}", op.operand(0));
  }
  HLO_RETURN_IF_ERROR(op.RequireAlikeTypes(op.operand(1), op.operand(2)));
  HLO_RETURN_IF_ERROR(op.RequireSameDimensions(op.operands().subspan(1)));
  HLO_RETURN_IF_ERROR(CheckScalarOrSameDimensions(op, "predicate", 0));
  const Shape model = op.shape(0).is_scalar() ? op.shape(1) : op.shape(0);
  return WithElementBits(model, op.shape(1).layout().element_bits)
      .WithElementType(WiderType(op.type(1), op.type(2)))
      .WithDynamicMask(model.dynamic_mask() | op.shape(1).dynamic_mask() |
                       op.shape(2).dynamic_mask());
}

ShapeOr Clamp(Inference& op) {
  for (const int64_t bound : {0, 2}) {
    HLO_RETURN_IF_ERROR(op.RequireAlikeTypes(op.operand(1), op.operand(bound)));
    HLO_RETURN_IF_ERROR(CheckScalarOrSameDimensions(op, "bound", bound));
  }
  return op.shape(1);
}

ShapeOr Convert(Inference& op) {
  HLO_RETURN_IF_ERROR(op.RequireArrayResult());
  return Retyped(op.shape(0), op.written().element_type());
}

ShapeOr BitcastConvert(Inference& op) {
  HLO_RETURN_IF_ERROR(op.RequireArrayResult());
  const Shape value = op.shape(0);
  const ElementType type = op.written().element_type();
  if (IsComplex(value.element_type()) != IsComplex(type)) {
    return op.Reject("cannot turn {} into {}: both or neither must be complex", op.operand(0),
                     type);
  }
  const int from = StoredBits(value.element_type());
  const int to = StoredBits(type);
  if (from == to) return value.WithElementType(type);
  Extents extents;
  DimensionSet merged;
  if (from < to) {
    if (value.rank() == 0 || value.dimensions().back() != to / from) {
      return op.Reject("needs a last dimension of size {} to make {} elements, but got {}",
                       to / from, type, op.operand(0));
    }
    merged.insert(value.rank() - 1);
  }
  extents.AppendAllBut(value, merged);
  if (from > to) extents.Append(from / to);
  return op.Array(type, extents);
}

ShapeOr StochasticConvert(Inference& op) {
  HLO_RETURN_IF_ERROR(CheckDomain(op));
  if (!IsUnsigned(op.type(1)) || StoredBits(op.type(1)) != StoredBits(op.type(0))) {
    return op.Reject("needs unsigned random bits as wide as the elements of {}, but got {}",
                     op.operand(0), op.operand(1));
  }
  HLO_RETURN_IF_ERROR(op.RequireSameDimensions(op.operands()));
  if (op.shape(0).dynamic_mask() != op.shape(1).dynamic_mask()) {
    return op.Reject("needs operands that are dynamic alike, but got {} and {}", op.operand(0),
                     op.operand(1));
  }
  if (op.shape(0).layout() != op.shape(1).layout()) {
    return op.Reject("needs operands of one layout, but {} has {} and {} has {}", op.operand(0),
                     ToString(op.shape(0).layout()), op.operand(1), ToString(op.shape(1).layout()));
  }
  return Convert(op);
}

ShapeOr ReducePrecision(Inference& op) {
  HLO_RETURN_IF_ERROR(CheckDomain(op));
  if (const int64_t bits = op.Get(attr::kExponentBits); bits < 1) {
    return op.Reject("needs at least one exponent bit, but has exponent_bits={}", bits);
  }
  if (const int64_t bits = op.Get(attr::kMantissaBits); bits < 0) {
    return op.Reject("needs zero or more mantissa bits, but has mantissa_bits={}", bits);
  }
  return op.shape(0);
}

}  // namespace hlo::shape_rule
