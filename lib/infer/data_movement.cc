// Shape rules of the operations that rearrange, repeat or extend an array.

#include <optional>

#include "lib/infer/layouts.h"
#include "lib/infer/rules.h"
#include "lib/infer/sizes.h"
#include "lib/types/float_format.h"

namespace hlo::shape_rule {
namespace {

// Without a written shape, XLA takes `dimensions` for sizes to put in front.
ShapeOr PrependSizes(Inference& op) {
  Extents extents;
  for (const int64_t size : op.Get(attr::kDimensions)) {
    if (size < 0) return op.Reject("needs a result shape, or sizes that are not negative");
    extents.Append(size);
  }
  extents.AppendAllBut(op.shape(0), {});
  return op.Array(op.type(0), extents);
}

// The dimension whose size is read or set.
absl::StatusOr<int64_t> SizedDimension(Inference& op) {
  HLO_ASSIGN_OR_RETURN(const int64_t d, op.SingleDimension(op.operand(0)));
  if (op.shape(0).dimension(d) > INT32_MAX) {
    return op.Reject("needs a size that fits s32, but dimension {} of {} is larger", d,
                     op.operand(0));
  }
  return d;
}

bool SameDimensionsBeside(Shape a, Shape b, int64_t exception) {
  if (a.rank() != b.rank()) return false;
  for (int64_t d = 0; d < a.rank(); ++d) {
    if (d != exception && !SizesMatch(a.dimension(d), b.dimension(d))) return false;
  }
  return true;
}

}  // namespace

ShapeOr Broadcast(Inference& op) {
  if (!op.written()) return PrependSizes(op);
  HLO_RETURN_IF_ERROR(op.RequireArrayResult());
  const Shape result = op.written();
  const IntList& targets = op.Get(attr::kDimensions);
  HLO_RETURN_IF_ERROR(op.RequireEntryPerDimension("dimensions", targets.size(), op.operand(0)));
  // XLA lets an entry repeat, which takes a diagonal.
  for (int64_t d = 0; d < std::ssize(targets); ++d) {
    if (!InRange(targets[d], result.rank())) {
      return op.Reject("has dimensions={}, but {} has no dimension {}", targets, result,
                       targets[d]);
    }
    if (op.shape(0).dimension(d) != result.dimension(targets[d])) {
      return op.Reject("maps dimension {} of {} to dimension {} of {}, but their sizes differ", d,
                       op.operand(0), targets[d], result);
    }
  }
  return result.WithElementType(op.type(0));
}

ShapeOr Reshape(Inference& op) {
  HLO_RETURN_IF_ERROR(op.RequireArrayResult());
  const Shape result = op.written();
  if (result.element_count() != op.shape(0).element_count()) {
    return op.Reject("must keep the element count, but {} has {} and {} has {}", op.operand(0),
                     op.shape(0).element_count(), result, result.element_count());
  }
  return result.WithElementType(op.type(0));
}

ShapeOr DynamicReshape(Inference& op) {
  HLO_RETURN_IF_ERROR(op.RequireArrayResult());
  HLO_RETURN_IF_ERROR(op.RequireOperands(1 + op.written().rank()));
  for (const Instruction* size : op.operands().subspan(1)) {
    if (size->element_type() != ElementType::kS32) {
      return op.Reject("needs sizes of type s32, but got {}", size);
    }
  }
  return Reshape(op);
}

ShapeOr Transpose(Inference& op) {
  const Shape value = op.shape(0);
  const IntList& permutation = op.Get(attr::kDimensions);
  HLO_RETURN_IF_ERROR(op.RequireEntryPerDimension("dimensions", permutation.size(), op.operand(0)));
  HLO_RETURN_IF_ERROR(op.RequireDistinctDimensions(attr::kDimensions, value.rank()));
  Extents extents;
  Dimensions destination(value.rank());
  for (int64_t d = 0; d < value.rank(); ++d) {
    extents.AppendFrom(value, permutation[d]);
    destination[permutation[d]] = d;
  }
  if (!HasValidOrder(value)) return op.Array(value.element_type(), extents);
  // The layout follows the dimensions, so that no data moves.
  Layout layout = value.layout();
  for (int64_t& d : layout.minor_to_major) d = destination[d];
  return Shape::Array(value.element_type(), extents.sizes(), extents.dynamic(), layout);
}

ShapeOr Reverse(Inference& op) {
  HLO_RETURN_IF_ERROR(op.RequireDistinctDimensions(attr::kDimensions, op.shape(0).rank()));
  return op.shape(0);
}

ShapeOr Concatenate(Inference& op) {
  HLO_RETURN_IF_ERROR(op.RequireSomeOperand());
  HLO_ASSIGN_OR_RETURN(const int64_t joined, op.SingleDimension(op.operand(0)));
  const Shape first = op.shape(0);
  ElementType type = first.element_type();
  DynamicMask dynamic = 0;
  WideSize total = 0;
  bool unbounded = false;
  for (const Instruction* piece : op.operands()) {
    const Shape shape = piece->shape();
    HLO_RETURN_IF_ERROR(op.RequireAlikeTypes(op.operand(0), piece));
    if (!SameDimensionsBeside(first, shape, joined)) {
      return op.Reject("needs operands that differ only in dimension {}, but got {} and {}", joined,
                       op.operand(0), piece);
    }
    type = WiderType(type, shape.element_type());
    dynamic |= shape.dynamic_mask();
    unbounded |= shape.dimension(joined) == Shape::kUnbounded;
    total += shape.dimension(joined);
  }
  const std::optional<int64_t> size = unbounded ? Shape::kUnbounded : NarrowSize(total);
  if (!size) return op.Reject("would overflow the size of dimension {}", joined);
  Dimensions sizes(first.dimensions().begin(), first.dimensions().end());
  sizes[joined] = *size;
  return op.Array(type, sizes, dynamic);
}

ShapeOr Pad(Inference& op) {
  const Shape value = op.shape(0);
  const Padding& padding = op.Get(attr::kPadding);
  if (!op.shape(1).is_scalar()) {
    return op.Reject("needs a scalar to fill with, but got {}", op.operand(1));
  }
  HLO_RETURN_IF_ERROR(op.RequireAlikeTypes(op.operand(0), op.operand(1)));
  HLO_RETURN_IF_ERROR(op.RequireEntryPerDimension("padding", padding.size(), op.operand(0)));
  Dimensions sizes(value.dimensions().begin(), value.dimensions().end());
  for (int64_t d = 0; d < value.rank(); ++d) {
    const auto [low, high, interior] = padding[d];
    if (interior < 0) return op.Reject("needs interior padding of 0 or more, but has {}", interior);
    if (sizes[d] == Shape::kUnbounded) continue;
    const WideSize padded = DilatedSize(sizes[d], WideSize{interior} + 1) + low + high;
    const std::optional<int64_t> size = NarrowSize(padded);
    if (!size) {
      return op.Reject("would make the size of dimension {} of {} {}", d, op.operand(0),
                       padded < 0 ? "negative" : "overflow");
    }
    sizes[d] = *size;
  }
  return op.Array(WiderType(op.type(0), op.type(1)), sizes, value.dynamic_mask());
}

ShapeOr GetDimensionSize(Inference& op) {
  HLO_RETURN_IF_ERROR(SizedDimension(op).status());
  return Shape::Scalar(ElementType::kS32);
}

ShapeOr SetDimensionSize(Inference& op) {
  HLO_ASSIGN_OR_RETURN(const int64_t d, SizedDimension(op));
  if (!op.shape(1).is_scalar() || op.type(1) != ElementType::kS32) {
    return op.Reject("needs a size of shape s32[], but got {}", op.operand(1));
  }
  return op.shape(0).WithDynamicMask(op.shape(0).dynamic_mask() | (DynamicMask{1} << d));
}

}  // namespace hlo::shape_rule
