// Shape rules of dot and its scaled and ragged variants.

#include <algorithm>

#include "lib/infer/rules.h"
#include "lib/types/float_format.h"

namespace hlo::shape_rule {
namespace {

// The batch and contracting dimensions of the two sides.
struct DotRoles {
  DimensionSet lhs;
  DimensionSet rhs;
};

absl::Status CheckPairedSizes(Inference& op, std::string_view role, const IntList& left,
                              const IntList& right, const Instruction* rhs) {
  if (left.size() != right.size()) {
    return op.Reject("needs as many {} dimensions on each side, but has {} and {}", role, left,
                     right);
  }
  for (size_t i = 0; i < left.size(); ++i) {
    if (SizesMatch(op.shape(0).dimension(left[i]), rhs->shape().dimension(right[i]))) continue;
    return op.Reject(
        "needs {} dimensions of equal size, but dimension {} of {} and dimension {} of {} differ",
        role, left[i], op.operand(0), right[i], rhs);
  }
  return absl::OkStatus();
}

absl::StatusOr<DotRoles> ResolveDotRoles(Inference& op, const Instruction* rhs) {
  DotRoles roles;
  for (const auto key : {attr::kLhsBatchDims, attr::kLhsContractingDims}) {
    HLO_RETURN_IF_ERROR(op.CollectDimensions(key, op.shape(0).rank(), roles.lhs));
  }
  for (const auto key : {attr::kRhsBatchDims, attr::kRhsContractingDims}) {
    HLO_RETURN_IF_ERROR(op.CollectDimensions(key, rhs->shape().rank(), roles.rhs));
  }
  HLO_RETURN_IF_ERROR(CheckPairedSizes(op, "contracting", op.Get(attr::kLhsContractingDims),
                                       op.Get(attr::kRhsContractingDims), rhs));
  HLO_RETURN_IF_ERROR(
      CheckPairedSizes(op, "batch", op.Get(attr::kLhsBatchDims), op.Get(attr::kRhsBatchDims), rhs));
  return roles;
}

// `leading`, the batch dimensions, and then those of each side that have no role.
ShapeOr DotResult(Inference& op, Shape rhs, DotRoles roles, Extents leading = {}) {
  const Shape lhs = op.shape(0);
  HLO_ASSIGN_OR_RETURN(const ElementType type, ProductType(op, lhs, rhs));
  for (const int64_t d : op.Get(attr::kLhsBatchDims)) leading.AppendFrom(lhs, d);
  leading.AppendAllBut(lhs, roles.lhs);
  leading.AppendAllBut(rhs, roles.rhs);
  return op.Array(type, leading);
}

ShapeOr DotWith(Inference& op, const Instruction* rhs) {
  HLO_ASSIGN_OR_RETURN(const DotRoles roles, ResolveDotRoles(op, rhs));
  return DotResult(op, rhs->shape(), roles);
}

// A scale that only fills the place of one, on a side that is not scaled.
bool IsDummyScale(Shape value, Shape scale) {
  return value.element_type() == ElementType::kBF16 && scale.element_type() == ElementType::kBF16 &&
         scale.element_count() == 1 && value.element_count() != 1;
}

absl::Status CheckScale(Inference& op, int64_t side, AttributeKey<IntList> contracting) {
  const Shape value = op.shape(side);
  const Shape scale = op.shape(side + 2);
  if (IsDummyScale(value, scale)) return absl::OkStatus();
  bool divides = scale.rank() == value.rank();
  for (int64_t d = 0; divides && d < value.rank(); ++d) {
    divides = scale.dimension(d) > 0 && value.dimension(d) % scale.dimension(d) == 0;
  }
  if (!divides) {
    return op.Reject("needs a scale whose sizes divide those of {}, but got {}", op.operand(side),
                     op.operand(side + 2));
  }
  if (op.Get(contracting).size() != 1) {
    return op.Reject("needs one contracting dimension on a scaled side, but has {}={}",
                     NameOf(contracting.id), op.Get(contracting));
  }
  return absl::OkStatus();
}

// The group sizes are one list, or one for each index of the lhs dimensions ahead of `ragged`.
absl::Status CheckGroupSizes(Inference& op, int64_t ragged, DimensionSet lhs_roles) {
  const Shape lhs = op.shape(0);
  const Shape group_sizes = op.shape(2);
  if (group_sizes.rank() == 1) return absl::OkStatus();
  IntList order = op.Get(attr::kLhsBatchDims);
  if (lhs_roles.contains(ragged)) {
    const IntList& contracting = op.Get(attr::kLhsContractingDims);
    order.insert(order.end(), contracting.begin(), contracting.end());
  } else {
    for (int64_t d = 0; d <= ragged; ++d) {
      if (!lhs_roles.contains(d)) order.push_back(d);
    }
  }
  Dimensions sizes;
  for (size_t i = 0; order[i] != ragged; ++i) sizes.push_back(lhs.dimension(order[i]));
  sizes.push_back(group_sizes.dimensions().back());
  if (group_sizes.dimensions() == absl::MakeConstSpan(sizes)) return absl::OkStatus();
  return op.Reject("needs group sizes of rank 1 or with the sizes {}, but got {}", sizes,
                   op.operand(2));
}

}  // namespace

absl::StatusOr<ElementType> ProductType(Inference& op, Shape lhs, Shape rhs) {
  if (!op.written()) return WiderType(lhs.element_type(), rhs.element_type());
  HLO_RETURN_IF_ERROR(op.RequireArrayResult());
  return op.written().element_type();
}

ShapeOr Dot(Inference& op) { return DotWith(op, op.operand(1)); }

ShapeOr ScaledDot(Inference& op) {
  // XLA's parser takes the lhs scale for the right side when it infers an omitted shape.
  if (!op.written()) return DotWith(op, op.operand(2));
  if (op.shape(2).is_scalar() && op.shape(3).is_scalar()) {
    return op.Reject("needs a scale that is not a scalar, but got {} and {}", op.operand(2),
                     op.operand(3));
  }
  HLO_RETURN_IF_ERROR(CheckScale(op, 0, attr::kLhsContractingDims));
  HLO_RETURN_IF_ERROR(CheckScale(op, 1, attr::kRhsContractingDims));
  return Dot(op);
}

ShapeOr RaggedDot(Inference& op) {
  HLO_ASSIGN_OR_RETURN(DotRoles roles, ResolveDotRoles(op, op.operand(1)));
  const IntList& ragged = op.Get(attr::kLhsRaggedDims);
  if (ragged.size() != 1 || !InRange(ragged[0], op.shape(0).rank())) {
    return op.Reject("needs one ragged dimension of {}, but has lhs_ragged_dims={}", op.operand(0),
                     ragged);
  }
  if (op.shape(2).is_scalar()) {
    return op.Reject("needs a list of group sizes, but got {}", op.operand(2));
  }
  HLO_RETURN_IF_ERROR(CheckGroupSizes(op, ragged[0], roles.lhs));

  const int64_t groups = op.shape(2).dimensions().back();
  const IntList& group_dimensions = op.Get(attr::kRhsGroupDims);
  const bool ragged_is_free = !roles.lhs.contains(ragged[0]);
  if (group_dimensions.size() != (ragged_is_free ? 1 : 0)) {
    return op.Reject("needs {} group dimension, since the ragged one is {}, but has {}",
                     ragged_is_free ? "one" : "no",
                     ragged_is_free ? "free" : "batch or contracting", group_dimensions);
  }
  HLO_RETURN_IF_ERROR(op.CollectDimensions(attr::kRhsGroupDims, op.shape(1).rank(), roles.rhs));
  if (ragged_is_free && op.shape(1).dimension(group_dimensions[0]) != groups) {
    return op.Reject("needs one size for each group in dimension {} of {}, but got {}",
                     group_dimensions[0], op.operand(1), op.operand(2));
  }
  Extents leading;
  const IntList& contracting = op.Get(attr::kLhsContractingDims);
  if (std::count(contracting.begin(), contracting.end(), ragged[0]) != 0) {
    leading.AppendFrom(op.shape(2), op.shape(2).rank() - 1);
  }
  return DotResult(op, op.shape(1), roles, leading);
}

}  // namespace hlo::shape_rule
