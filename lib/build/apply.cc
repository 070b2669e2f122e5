// Checks an operation on values with the shape rules that the parser and the verifier use.

#include <map>

#include "lib/build/arrays.h"
#include "lib/build/value.h"
#include "lib/infer/infer.h"

namespace hlo {
namespace {

// Shape rules look at instructions and computations. These stand in for the ones not built yet, and
// hold nothing but their shapes, for one check.
class ShapeDummies {
 public:
  absl::StatusOr<Shape> Infer(const Value::Node& node) {
    absl::InlinedVector<Instruction*, 4> operands;
    for (const Value& operand : node.operands) {
      operands.push_back(operand.instruction() != nullptr
                             ? operand.instruction()
                             : Parameter(*operands_, std::ssize(operands), operand.shape()));
    }
    absl::InlinedVector<Computation*, 2> callees;
    for (const Callee& callee : node.callees) {
      callees.push_back(callee.function != nullptr ? Signature(*callee.function, callees.size())
                                                   : callee.computation);
    }
    absl::StatusOr<Shape> shape =
        InferShape({node.opcode, node.shape, operands, node.attributes, callees});
    for (Instruction* dummy : in_use_) dummy->set_shape({});
    in_use_.clear();
    return shape;
  }

 private:
  Instruction* Lend(Instruction* dummy, Shape shape) {
    dummy->set_shape(shape);
    in_use_.push_back(dummy);
    return dummy;
  }

  Instruction* Parameter(Computation& computation, int64_t number, Shape shape) {
    for (int64_t n = computation.parameter_count(); n <= number; ++n) {
      computation.Add({.opcode = Opcode::kParameter, .parameter_number = n});
    }
    return Lend(computation.parameter(number), shape);
  }

  Computation* Signature(const Function& function, size_t slot) {
    Computation*& dummy = signatures_[{slot, function.parameters.size()}];
    if (dummy == nullptr) {
      dummy = module_.NewComputation("lambda");
      dummy->set_root(dummy->Add({.opcode = Opcode::kTuple}));
    }
    for (int64_t i = 0; i < std::ssize(function.parameters); ++i) {
      Parameter(*dummy, i, function.parameters[i].shape());
    }
    Lend(dummy->root(), function.root.shape());
    return dummy;
  }

  Module module_{"dummies"};
  Computation* operands_ = module_.NewComputation("operands");
  std::map<std::pair<size_t, size_t>, Computation*> signatures_;  // By slot and parameter count.
  std::vector<Instruction*> in_use_;
};

// The layout of a part of a tuple, or of a callee's result, is not the operation's to choose.
bool InheritsLayout(Opcode opcode) {
  return opcode == Opcode::kTuple || opcode == Opcode::kGetTupleElement ||
         opcode == Opcode::kCall || opcode == Opcode::kFusion || opcode == Opcode::kWhile ||
         opcode == Opcode::kConditional;
}

Shape RowMajor(Shape shape) {
  if (!shape.is_dynamic()) return shape.Plain();
  return shape.MapArrays([](Shape array) {
    return Shape::Array(array.element_type(), array.dimensions(), array.dynamic_mask());
  });
}

}  // namespace

Value Apply(Opcode opcode, Values operands, Attributes attributes, Shape shape,
            std::vector<Callee> callees) {
  if (Value error = FirstError(operands); !error.is_null()) return error;
  for (const Value& operand : operands) {
    if (operand.is_number()) return Invalid(opcode, " cannot tell the type of a plain number");
  }
  for (const Callee& callee : callees) {
    if (callee.function != nullptr && !callee.function->root.ok()) return callee.function->root;
  }
  Value::Node node{.opcode = opcode,
                   .shape = shape,
                   .operands = std::move(operands),
                   .attributes = attributes,
                   .callees = std::move(callees)};
  thread_local ShapeDummies dummies;
  const absl::StatusOr<Shape> inferred = dummies.Infer(node);
  if (!inferred.ok()) return Failed(inferred.status());
  if (!shape) {
    node.shape = InheritsLayout(opcode) ? *inferred : RowMajor(*inferred);
  } else if (!CompatibleIgnoringPrecision(shape, *inferred)) {
    return Invalid(opcode, " gives ", inferred->ToStringWithoutLayout(), ", but was to give ",
                   shape.ToStringWithoutLayout());
  }
  return Value(std::move(node));
}

Value ApplyLike(const Instruction& model, Values operands, Shape shape) {
  std::vector<Callee> callees;
  for (Computation* callee : model.callees()) callees.push_back({callee});
  return Apply(model.opcode(), std::move(operands), model.attributes(), shape, std::move(callees));
}

Value Repeat(const Instruction& model) {
  if (model.Is(Opcode::kConstant)) return Constant(model.literal());
  return ApplyLike(model, OperandsOf(model), model.shape());
}

}  // namespace hlo
