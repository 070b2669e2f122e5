// Shape rules of collectives. What depends on the module's device counts is left to the verifier.

#include <algorithm>
#include <optional>

#include "lib/infer/rules.h"
#include "lib/infer/sizes.h"

namespace hlo::shape_rule {
namespace {

// Gathers or scatters each operand by the factor between the first one and its part of `result`.
ShapeOr ScaleOperands(Inference& op, Shape result) {
  HLO_RETURN_IF_ERROR(op.RequireSomeOperand());
  HLO_ASSIGN_OR_RETURN(const int64_t d, op.SingleDimension(op.operand(0)));
  const Shape first = op.operand_count() == 1 ? result : result.Subshape({0});
  if (!first || d >= first.rank()) {
    return op.Reject("gives an array with a dimension {} for each operand, but has the shape {}", d,
                     op.written());
  }
  const bool gathers = op.opcode() != Opcode::kReduceScatter;
  const int64_t whole = (gathers ? first : op.shape(0)).dimension(d);
  const int64_t shard = (gathers ? op.shape(0) : first).dimension(d);
  if (whole <= 0 || shard <= 0) {
    return op.Reject("needs positive sizes in dimension {}, but turns {} into {}", d, op.operand(0),
                     first);
  }
  const int64_t factor = DivideRoundingUp(whole, shard);
  Shapes results;
  for (const Instruction* value : op.operands()) {
    HLO_RETURN_IF_ERROR(op.SingleDimension(value).status());
    const int64_t size = value->shape().dimension(d);
    const std::optional<int64_t> scaled =
        NarrowSize(gathers ? WideSize{size} * factor : size / factor);
    if (!scaled || (!gathers && size % factor != 0)) {
      return op.Reject("cannot {} dimension {} of {} by {}", gathers ? "multiply" : "divide", d,
                       value, factor);
    }
    results.push_back(WithDimension(value->shape(), d, *scaled));
  }
  return op.OneOrTuple(results);
}

Shape InDefaultMemory(Shape shape) {
  return shape.MapArrays([](Shape array) {
    Layout layout = array.layout();
    layout.memory_space = 0;
    return array.WithLayout(layout);
  });
}

absl::Status RejectDifferentShapes(Inference& op, const Instruction* a, const Instruction* b) {
  return op.Reject("needs operands of one {}, but got {} and {}",
                   Compatible(a->shape(), b->shape()) ? "layout" : "shape", a, b);
}

// The offsets into `array` are one index, as a tuple of scalars, or a tuple of such indices.
bool AreOffsetsInto(Shape array, Shape offsets) {
  const auto is_index = [&](Shape index) {
    return index.is_tuple() && index.tuple_size() == array.rank();
  };
  if (!array.is_array() || !offsets.is_tuple()) return false;
  const absl::Span<const Shape> parts = offsets.elements();
  if (std::all_of(parts.begin(), parts.end(), [](Shape part) { return part.is_tuple(); })) {
    return std::all_of(parts.begin(), parts.end(), is_index);
  }
  return is_index(offsets) &&
         std::all_of(parts.begin(), parts.end(), [](Shape part) { return part.is_array(); });
}

bool AreOffsetsIntoEach(Shape buffer, Shape offsets) {
  if (!buffer.is_tuple()) return AreOffsetsInto(buffer, offsets);
  return offsets.is_tuple() &&
         std::equal(buffer.elements().begin(), buffer.elements().end(), offsets.elements().begin(),
                    offsets.elements().end(), AreOffsetsInto);
}

bool IsInPlacePermute(const Inference& op) {
  return !op.Get(attr::kPermuteSliceSizes).lists.empty();
}

// The operands are an input and an output, and then the offsets into each.
absl::Status CheckInPlacePermute(Inference& op) {
  HLO_RETURN_IF_ERROR(op.RequireOperands(4));
  if (op.shape(0).is_tuple() != op.shape(1).is_tuple() ||
      op.shape(0).tuple_size() != op.shape(1).tuple_size()) {
    return op.Reject("needs two arrays or two tuples of one length, but got {} and {}",
                     op.operand(0), op.operand(1));
  }
  for (const int64_t i : {0, 1}) {
    if (AreOffsetsIntoEach(op.shape(i), op.shape(i + 2))) continue;
    return op.Reject("needs tuples with one offset for each dimension of {}, but got {}",
                     op.operand(i), op.operand(i + 2));
  }
  return absl::OkStatus();
}

}  // namespace

ShapeOr AllReduce(Inference& op) { return op.OneOrTuple(ShapesOf(op.operands())); }

ShapeOr AllGather(Inference& op) {
  HLO_RETURN_IF_ERROR(op.RequireWrittenShape());
  return ScaleOperands(op, op.written());
}

ShapeOr AllGatherStart(Inference& op) {
  HLO_RETURN_IF_ERROR(op.RequireWrittenShape());
  if (op.written().tuple_size() != 2) {
    return op.Reject("gives a pair of its operands and its results, but has the shape {}",
                     op.written());
  }
  HLO_ASSIGN_OR_RETURN(const Shape gathered, ScaleOperands(op, op.written().element(1)));
  HLO_ASSIGN_OR_RETURN(const Shape shards, op.OneOrTuple(ShapesOf(op.operands())));
  return op.Tuple({shards, gathered});
}

ShapeOr ReduceScatter(Inference& op) {
  HLO_RETURN_IF_ERROR(op.RequireWrittenShape());
  return ScaleOperands(op, op.written());
}

ShapeOr AllToAll(Inference& op) {
  if (op.Has(attr::kDimensions)) {
    HLO_RETURN_IF_ERROR(op.RequireOperands(1));
    HLO_RETURN_IF_ERROR(op.SingleDimension(op.operand(0)).status());
    if (op.shape(0).is_dynamic()) return op.Reject("needs static sizes, but got {}", op.operand(0));
    return op.shape(0);
  }
  HLO_RETURN_IF_ERROR(op.RequireSomeOperand());
  for (const Instruction* value : op.operands()) {
    if (value->shape() != op.shape(0) &&
        InDefaultMemory(value->shape()) != InDefaultMemory(op.shape(0))) {
      return RejectDifferentShapes(op, op.operand(0), value);
    }
  }
  return Tuple(op);
}

ShapeOr RaggedAllToAll(Inference& op) {
  HLO_RETURN_IF_ERROR(op.RequireOperands(6));
  HLO_RETURN_IF_ERROR(op.RequireArrays(op.operands().subspan(1)));
  for (const Instruction* list : op.operands().subspan(2)) {
    if (const int64_t rank = list->shape().rank(); rank != 1 && rank != 2) {
      return op.Reject("needs offsets and sizes of rank 1 or 2, but got {}", list);
    }
    if (InDefaultMemory(list->shape()) != InDefaultMemory(op.shape(2))) {
      return RejectDifferentShapes(op, op.operand(2), list);
    }
  }
  return op.shape(1);
}

ShapeOr CollectiveBroadcast(Inference& op) {
  HLO_RETURN_IF_ERROR(op.RequireSomeOperand());
  HLO_RETURN_IF_ERROR(op.RequireArrays(op.operands().first(1)));
  if (!op.Get(attr::kHasDynamicRoot)) return op.shape(0);

  HLO_RETURN_IF_ERROR(op.RequireArrays(op.operands()));
  const InstructionSpan data = op.operands().first(op.operand_count() - 1);
  if (data.empty()) return op.Reject("needs data before the operand that gives the roots");
  const Shape roots = Shape::Array(ElementType::kS32, {std::ssize(data)});
  if (!Compatible(op.operands().back()->shape(), roots)) {
    return op.Reject("needs {} as its last operand, with a root for each of the others, but got {}",
                     roots, op.operands().back());
  }
  return op.OneOrTuple(ShapesOf(data));
}

ShapeOr CollectivePermute(Inference& op) {
  if (IsInPlacePermute(op)) {
    HLO_RETURN_IF_ERROR(CheckInPlacePermute(op));
    return op.shape(1);
  }
  if (op.opcode() == Opcode::kCollectivePermute || op.operand_count() == 1) {
    HLO_RETURN_IF_ERROR(op.RequireArrays(op.operands()));
  }
  return op.OneOrTuple(ShapesOf(op.operands()));
}

ShapeOr CollectivePermuteStart(Inference& op) {
  HLO_ASSIGN_OR_RETURN(const Shape result, CollectivePermute(op));
  return StartShape(op, IsInPlacePermute(op) ? op.shape(0) : result, result);
}

}  // namespace hlo::shape_rule
