// Adds instructions to a computation, inferring their shapes.

#include "lib/rewrite/builder.h"

#include <utility>

#include "lib/build/arrays.h"
#include "lib/build/materialize.h"
#include "lib/infer/infer.h"

namespace hlo {

Instruction* Builder::Add(const Operation& operation, std::string_view name) {
  if (!operation.shape) {
    Operation shaped = operation;
    if (const absl::StatusOr<Shape> inferred = InferShape(operation); inferred.ok()) {
      shaped.shape = *inferred;
    } else {
      Fail(source_ != nullptr ? ErrorAt(*source_, MessageOf(inferred.status()))
                              : inferred.status());
      shaped.shape = operation.operands.empty() ? Shape::Scalar(ElementType::kF32)
                                                : operation.operands[0]->shape();
    }
    return Add(shaped, name);
  }
  Instruction* instruction = computation_->Add(operation, name);
  Record(instruction);
  return instruction;
}

Instruction* Builder::Build(const Value& value) {
  const absl::StatusOr<Instruction*> result =
      Materialize(value, *computation_, [this](Instruction& added) {
        if (added.parent() == computation_) Record(&added);
        AnnotateLikeSource(added);
      });
  if (result.ok()) return *result;
  Fail(source_ == nullptr ? result.status()
                          : ErrorAt(*source_, "cannot rewrite '", source_->name(),
                                    "': ", MessageOf(result.status())));
  return Scalar(ElementType::kF32, 0);
}

Instruction* Builder::BuildOne(const Operation& operation) {
  Instruction* instruction = Add(operation);
  AnnotateLikeSource(*instruction);
  return instruction;
}

void Builder::AnnotateLikeSource(Instruction& added) const {
  if (source_ == nullptr) return;
  added.set_location(source_->location());
  added.set_metadata(source_->metadata());
  const Interned<FrontendAttributes>& attributes = source_->annotations().frontend_attributes;
  if (attributes && added.parent() == computation_ && added.operand_count() != 0) {
    added.mutable_annotations().frontend_attributes = attributes;
  }
}

void Builder::Record(Instruction* instruction) {
  if (source_ == nullptr) return;
  instruction->set_location(source_->location());
  if (source_->parent() == computation_) computation_->ScheduleBefore(instruction, source_);
  built_.push_back(instruction);
}

Instruction* Builder::Parameter(int64_t number, Shape shape, std::string_view name) {
  return Add({.opcode = Opcode::kParameter, .shape = shape, .parameter_number = number}, name);
}

Instruction* Builder::Constant(const Literal& literal) {
  return Add({.opcode = Opcode::kConstant, .shape = literal.shape(), .literal = &literal});
}

Instruction* Builder::Scalar(ElementType type, double value) {
  return Constant(Literal::Scalar(type, value));
}

Instruction* Builder::Splat(Shape shape, double value) {
  Instruction* scalar = Scalar(shape.element_type(), value);
  return shape.is_scalar() ? scalar : Broadcast(scalar, shape.Static(), {});
}

Instruction* Builder::Iota(Shape shape, int64_t dimension) {
  return Add({Opcode::kIota, shape, {}, Attributes().With(attr::kIotaDimension, dimension)});
}

Instruction* Builder::Unary(Opcode opcode, Instruction* x) { return Add({opcode, {}, {x}}); }

Instruction* Builder::Binary(Opcode opcode, Instruction* lhs, Instruction* rhs) {
  return Add({opcode, {}, {lhs, rhs}});
}

Instruction* Builder::Compare(Direction direction, Instruction* lhs, Instruction* rhs) {
  return Add({Opcode::kCompare, {}, {lhs, rhs}, Attributes().With(attr::kDirection, direction)});
}

Instruction* Builder::Select(Instruction* predicate, Instruction* if_true, Instruction* if_false) {
  return Add({Opcode::kSelect, {}, {predicate, if_true, if_false}});
}

Instruction* Builder::Convert(Instruction* x, ElementType type) {
  if (x->element_type() == type) return x;
  if (!x->shape().is_array()) {
    Fail(ErrorAt(*x, "convert needs an array, but got ", x->shape()));
    return x;
  }
  return Add({Opcode::kConvert, x->shape().WithElementType(type), {x}});
}

Instruction* Builder::Broadcast(Instruction* x, Shape shape, IntSpan dimensions) {
  return Add({Opcode::kBroadcast, shape, {x}, WithDimensions(dimensions)});
}

Instruction* Builder::Reshape(Instruction* x, Shape shape) {
  return Add({Opcode::kReshape, shape, {x}});
}

Instruction* Builder::Transpose(Instruction* x, IntSpan permutation) {
  Instruction* result = Add({Opcode::kTranspose, {}, {x}, WithDimensions(permutation)});
  if (const Shape shape = result->shape(); shape.is_array()) {
    result->set_shape(Shape::Array(shape.element_type(), shape.dimensions(), shape.dynamic_mask()));
  }
  return result;
}

Instruction* Builder::Slice(Instruction* x, SliceRanges ranges) {
  return Add({Opcode::kSlice, {}, {x}, Attributes().With(attr::kSlice, std::move(ranges))});
}

Instruction* Builder::Concatenate(InstructionSpan pieces, int64_t dimension) {
  return Add({Opcode::kConcatenate, {}, pieces, WithDimensions({dimension})});
}

Instruction* Builder::Pad(Instruction* x, Instruction* fill, Padding padding) {
  return Add({Opcode::kPad, {}, {x, fill}, Attributes().With(attr::kPadding, std::move(padding))});
}

Instruction* Builder::Reduce(Instruction* x, Instruction* init, IntSpan dimensions,
                             Computation* reducer) {
  return Add({Opcode::kReduce, {}, {x, init}, WithDimensions(dimensions), {reducer}});
}

Instruction* Builder::Tuple(InstructionSpan elements) {
  return Add({Opcode::kTuple, {}, elements});
}

Instruction* Builder::GetTupleElement(Instruction* tuple, int64_t index) {
  return Add({Opcode::kGetTupleElement, {}, {tuple}, Attributes().With(attr::kIndex, index)});
}

}  // namespace hlo
