// The checks that many shape rules share.

#include "lib/infer/inference.h"

#include <utility>

#include "lib/support/limits.h"

namespace hlo {

void Extents::Append(int64_t size, Shape source, int64_t d) {
  if (source.is_dynamic_dimension(d) && sizes_.size() < kMaxRank) {
    dynamic_ |= DynamicMask{1} << sizes_.size();
  }
  sizes_.push_back(size);
}

void Extents::AppendAllBut(Shape source, DimensionSet left_out) {
  for (int64_t d = 0; d < source.rank(); ++d) {
    if (!left_out.contains(d)) AppendFrom(source, d);
  }
}

absl::Status Inference::RejectWith(std::string_view format,
                                   absl::Span<const MessageArgument> arguments) {
  Diagnostic fault = Describe(format, arguments);
  notes_ = std::move(fault.notes);
  return absl::InvalidArgumentError(fault.message);
}

absl::Status Inference::RequireOperands(int64_t count) {
  if (operand_count() == count) return absl::OkStatus();
  return Reject("needs {}, but got {}", Counted(count, "operand"), operand_count());
}

absl::Status Inference::RequireSomeOperand() {
  if (!operands().empty()) return absl::OkStatus();
  return Reject("needs at least one operand, but got none");
}

absl::Status Inference::RequireArrays(InstructionSpan values) {
  for (const Instruction* value : values) {
    if (!value->shape().is_array()) return Reject("needs an array operand, but got {}", value);
  }
  return absl::OkStatus();
}

absl::Status Inference::RequireSameDimensions(InstructionSpan values) {
  for (const Instruction* value : values) {
    if (!SameDimensions(values[0]->shape(), value->shape())) {
      return Reject("needs operands of the same dimensions, but got {} and {}", values[0], value);
    }
  }
  return absl::OkStatus();
}

absl::Status Inference::RequireAlikeTypes(const Instruction* a, const Instruction* b) {
  if (AlikeTypes(a->element_type(), b->element_type())) return absl::OkStatus();
  return Reject("needs operands of one element type, but got {} and {}", a, b);
}

absl::Status Inference::RequireToken(int64_t operand_index) {
  if (shape(operand_index).is_token()) return absl::OkStatus();
  return Reject("needs a token as operand {}, but got {}", operand_index, operand(operand_index));
}

absl::Status Inference::RequireWrittenShape() {
  if (written()) return absl::OkStatus();
  return Reject("needs a result shape, because none follows from its operands");
}

absl::Status Inference::RequireArrayResult() {
  HLO_RETURN_IF_ERROR(RequireWrittenShape());
  if (written().is_array()) return absl::OkStatus();
  return Reject("gives an array, but has the shape {}", written());
}

absl::Status Inference::RequireEntryPerDimension(std::string_view what, size_t entries,
                                                 const Instruction* value) {
  if (std::cmp_equal(entries, value->shape().rank())) return absl::OkStatus();
  return Reject("needs one entry in {} for each dimension of {}, but got {}", what, value,
                static_cast<int64_t>(entries));
}

absl::Status Inference::RequireParameters(const Computation* computation, int64_t count) {
  if (computation->parameter_count() != count) {
    return Reject("needs a computation with {}, but {} has {}", Counted(count, "parameter"),
                  computation, computation->parameter_count());
  }
  for (int64_t i = 0; i < count; ++i) {
    const Instruction* parameter = computation->parameter(i);
    if (parameter != nullptr && parameter->shape()) continue;
    return Reject("calls {}, which lacks parameter {}", computation, i);
  }
  return absl::OkStatus();
}

absl::Status Inference::RequirePredicateResult(const Computation* computation) {
  const Shape result = computation->root()->shape();
  if (result.is_scalar() && result.element_type() == ElementType::kPred) return absl::OkStatus();
  return Reject("needs {} to return pred[], but it returns {}", computation, computation->root());
}

absl::StatusOr<int64_t> Inference::SingleDimension(const Instruction* value) {
  const IntList& dimensions = Get(attr::kDimensions);
  if (dimensions.size() != 1 || !InRange(dimensions[0], value->shape().rank())) {
    return Reject("needs one dimension of {}, but got dimensions={}", value, dimensions);
  }
  return dimensions[0];
}

absl::Status Inference::CollectDimensions(AttributeKey<IntList> key, int64_t rank,
                                          DimensionSet& seen) {
  if (rank > kMaxRank) return Reject("needs rank {}, but the limit is {}", rank, kMaxRank);
  const IntList& list = Get(key);
  const DimensionSet earlier = seen;
  for (const int64_t d : list) {
    if (!InRange(d, rank)) {
      return Reject("has {}={}, but an array of rank {} has no dimension {}", NameOf(key.id), list,
                    rank, d);
    }
    if (earlier.contains(d)) {
      return Reject("has {}={}, but dimension {} already has another role", NameOf(key.id), list,
                    d);
    }
    if (seen.contains(d))
      return Reject("lists dimension {} twice in {}={}", d, NameOf(key.id), list);
    seen.insert(d);
  }
  return absl::OkStatus();
}

absl::Status Inference::RequireDistinctDimensions(AttributeKey<IntList> key, int64_t rank) {
  DimensionSet seen;
  return CollectDimensions(key, rank, seen);
}

ShapeOr Inference::Array(ElementType element_type, absl::Span<const int64_t> sizes,
                         DynamicMask dynamic) {
  if (sizes.size() > kMaxRank) {
    return Reject("would have rank {}, but the limit is {}", std::ssize(sizes), kMaxRank);
  }
  for (size_t d = 0; d < sizes.size(); ++d) {
    if (sizes[d] == Shape::kUnbounded) {
      dynamic |= DynamicMask{1} << d;
    } else if (sizes[d] < 0) {
      return Reject("would have the sizes {}, but none may be negative", sizes);
    }
  }
  return Shape::Array(element_type, sizes, dynamic);
}

ShapeOr Inference::Tuple(absl::Span<const Shape> elements) {
  int64_t nodes = 1;
  for (const Shape element : elements) {
    if (element.depth() >= kMaxNesting) {
      return Reject("would nest tuples deeper than the limit of {}", kMaxNesting);
    }
    nodes += element.node_count();
    if (nodes > kMaxShapeNodes) {
      return Reject("would have a shape with more than the limit of {} parts", kMaxShapeNodes);
    }
  }
  return Shape::Tuple(elements);
}

ShapeOr Inference::OneOrTuple(absl::Span<const Shape> shapes) {
  if (shapes.size() == 1) return shapes[0];
  return Tuple(shapes);
}

Shapes ShapesOf(InstructionSpan values) {
  Shapes shapes;
  shapes.reserve(values.size());
  for (const Instruction* value : values) shapes.push_back(value->shape());
  return shapes;
}

Shape WithDimension(Shape array, int64_t d, int64_t size) {
  Dimensions sizes(array.dimensions().begin(), array.dimensions().end());
  sizes[d] = size;
  return Shape::Array(array.element_type(), sizes, array.dynamic_mask(), array.layout());
}

}  // namespace hlo
