#include "lib/build/materialize.h"

#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "lib/build/arrays.h"
#include "lib/build/elementwise.h"
#include "lib/build/function.h"

namespace hlo {
namespace {

// Builds values into one computation.
class Materializer {
 public:
  Materializer(Computation& computation, absl::FunctionRef<void(Instruction&)> added)
      : computation_(computation), added_(added) {}

  // Depth first. The instructions for the inputs that a step has had so far are the last `done`.
  absl::StatusOr<Instruction*> Build(const Value& result) {
    absl::InlinedVector<Step, 16> steps;
    absl::InlinedVector<Instruction*, 32> done;
    const auto enter = [&](const Value& value) {
      const Known known = Find(value);
      if (known.built != nullptr) return done.push_back(known.built);
      steps.push_back({&value, known.meaning});
    };
    for (enter(result); !steps.empty();) {
      Step& step = steps.back();
      const absl::Span<const Value> inputs = step.inputs();
      if (step.entered < inputs.size()) {
        enter(inputs[step.entered++]);
        continue;
      }
      if (step.meaning == nullptr) {
        const InstructionSpan operands = InstructionSpan(done).last(inputs.size());
        HLO_ASSIGN_OR_RETURN(Instruction * built, Create(*step.value, operands));
        done.resize(done.size() - inputs.size());
        done.push_back(built);
      }
      if (steps.size() > 1 && MayRecur(*step.value)) {
        known_[step.value->identity()].built = done.back();
      }
      steps.pop_back();
    }
    return done.back();
  }

 private:
  struct Known {
    Instruction* built = nullptr;
    const Value* meaning = nullptr;  // What it stands for within this function.
  };

  struct Step {
    absl::Span<const Value> inputs() const {
      if (meaning != nullptr) return {meaning, 1};
      if (value->node() == nullptr) return {};
      return value->node()->operands;
    }

    const Value* value;
    const Value* meaning;
    size_t entered = 0;
  };

  // Most nodes have one handle, and so are met once and need not be remembered.
  static bool MayRecur(const Value& value) {
    return value.node() == nullptr || value.node()->references > 1;
  }

  Known Find(const Value& value) const {
    Instruction* existing = value.instruction();
    if (existing != nullptr && existing->parent() == &computation_) return {existing};
    const auto found = MayRecur(value) ? known_.find(value.identity()) : known_.end();
    return found != known_.end() ? found->second : Known();
  }

  absl::StatusOr<Instruction*> Create(const Value& value, InstructionSpan operands) {
    if (const Instruction* foreign = value.instruction()) {
      if (foreign->Is(Opcode::kConstant)) return AddConstant(foreign->literal());
      return Error("'", foreign->name(), "' is used outside of its computation");
    }
    HLO_RETURN_IF_ERROR(value.status());
    if (value.is_null() || value.is_number()) return Error("a value with a type is missing");
    const Value::Node& node = *value.node();
    if (node.kind == Value::Node::Kind::kArgument) {
      return Error("the argument of a lambda is used outside of it");
    }
    if (node.opcode == Opcode::kConstant) return AddConstant(node.literal);

    absl::InlinedVector<Computation*, 2> callees;
    for (const Callee& callee : node.callees) {
      HLO_ASSIGN_OR_RETURN(callees.emplace_back(), BuildCallee(callee));
    }
    const Operation operation = {node.opcode, node.shape,
                                 PointerList<Instruction>::Borrow(operands), node.attributes,
                                 callees};
    if (!IsFreeToRepeat(value)) return Add(operation);
    Instruction*& twin =
        repeatable_[{node.shape, node.attributes, operands.empty() ? nullptr : operands[0]}];
    if (twin == nullptr) twin = Add(operation);
    return twin;
  }

  Instruction* AddConstant(const Literal& literal) {
    Instruction*& twin = constants_[literal.Hash()];
    if (twin == nullptr || twin->shape() != literal.shape() ||
        !twin->literal().IsIdentical(literal)) {
      twin = Add({.opcode = Opcode::kConstant, .shape = literal.shape(), .literal = &literal});
    }
    return twin;
  }

  Instruction* Add(const Operation& operation) {
    Instruction* instruction = computation_.Add(operation);
    added_(*instruction);
    return instruction;
  }

  // The recursion is as deep as lambdas are nested in the pass.
  absl::StatusOr<Computation*> BuildCallee(const Callee& callee) {
    if (callee.function == nullptr) return callee.computation;
    const Function& function = *callee.function;
    Module& module = computation_.module();
    Computation* body = module.NewComputation(function.name);
    body->set_execution_thread(computation_.execution_thread());
    Materializer inner(*body, added_);
    inner.known_.reserve(2 * (function.parameters.size() + function.bindings.size()));
    for (const Value& parameter : function.parameters) {
      inner.known_[parameter.identity()].built =
          inner.Add({.opcode = Opcode::kParameter,
                     .shape = parameter.shape(),
                     .parameter_number = body->parameter_count()});
    }
    for (const auto& [name, meaning] : function.bindings) {
      inner.known_[name.identity()].meaning = &meaning;
    }
    HLO_ASSIGN_OR_RETURN(Instruction * root, inner.Build(function.root));
    body->set_root(root);
    body->set_location(root->location());
    if (body->is_scheduled()) {
      body->set_schedule({body->instructions().begin(), body->instructions().end()});
    }
    return module.AddComputation(body);
  }

  Computation& computation_;
  absl::FunctionRef<void(Instruction&)> added_;
  absl::flat_hash_map<const void*, Known> known_;        // By identity.
  absl::flat_hash_map<size_t, Instruction*> constants_;  // By the hash of the literal.
  absl::flat_hash_map<std::tuple<Shape, Attributes, Instruction*>, Instruction*> repeatable_;
};

bool MayTakeAnyLayout(const Value::Node* node) {
  if (node == nullptr || node->kind != Value::Node::Kind::kOperation) return false;
  switch (node->opcode) {
    case Opcode::kBitcast:
    case Opcode::kBitcastConvert:
    case Opcode::kCall:
    case Opcode::kConditional:
    case Opcode::kFusion:
    case Opcode::kGetTupleElement:
    case Opcode::kTuple:
    case Opcode::kWhile:
      return false;
    default:
      return true;
  }
}

}  // namespace

Value Conform(const Value& value, Shape shape) {
  if (value.is_number() && shape.is_array()) return Conform(Splat(shape, value), shape);
  if (!value.ok() || value.shape() == shape) return value;
  if (!CompatibleIgnoringPrecision(value.shape(), shape)) {
    return Invalid("the result is ", value.shape().ToStringWithoutLayout(), ", but must be ",
                   shape.ToStringWithoutLayout());
  }
  if (Compatible(value.shape(), shape) && MayTakeAnyLayout(value.node())) {
    Value::Node node = *value.node();
    node.shape = shape;
    if (node.opcode == Opcode::kConstant && shape.is_array()) {
      node.literal = node.literal.WithShape(shape);
    }
    return Value(std::move(node));
  }
  if (shape.is_tuple()) {
    Values elements;
    for (int64_t i = 0; i < shape.tuple_size(); ++i) {
      elements.push_back(Conform(value[i], shape.element(i)));
    }
    return Tuple(std::move(elements));
  }
  if (value.type() != shape.element_type()) return Apply(Opcode::kConvert, {value}, {}, shape);
  return value.shape().layout() == shape.layout() ? value
                                                  : Apply(Opcode::kCopy, {value}, {}, shape);
}

absl::StatusOr<Instruction*> Materialize(const Value& value, Computation& computation,
                                         absl::FunctionRef<void(Instruction&)> added) {
  return Materializer(computation, added).Build(value);
}

}  // namespace hlo
