// Makes the nodes. lazy_reads.cc computes their elements.

#include "lib/validate/lazy_values.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "lib/eval/budget.h"
#include "lib/ir/walk.h"
#include "lib/validate/stand_ins.h"
#include "lib/validate/unfolding.h"

namespace hlo::validate {
namespace {

constexpr int64_t kSmallArray = 509;

bool IsSmall(Shape shape) { return eval::ElementCount(shape) <= kSmallArray; }

}  // namespace

int64_t BranchFor(const Literal& selector, int64_t count) {
  const bool is_predicate = selector.shape().element_type() == ElementType::kPred;
  return std::min<uint64_t>(is_predicate ? 1 - selector.GetInt(0) : selector.GetInt(0), count - 1);
}

LazyValues::Id LazyValues::Add(Node node) {
  nodes_.push_back(std::move(node));
  return nodes_.size() - 1;
}

LazyValues::Id LazyValues::Known(const Literal& value) {
  if (!value.shape().is_tuple()) return Add({.shape = value.shape(), .value = value});
  Ids elements;
  for (const Literal& element : value.elements()) elements.push_back(Known(element));
  return Tuple(std::move(elements));
}

LazyValues::Id LazyValues::Tuple(Ids elements) {
  std::vector<Shape> shapes;
  for (const Id element : elements) shapes.push_back(ShapeOf(element));
  return Add({Shape::Tuple(shapes), std::move(elements)});
}

LazyValues::Id LazyValues::Input(Shape shape, uint64_t index) {
  if (IsSmall(shape)) return Known(trial_.Input(shape, index));
  if (shape.is_array()) {
    const Shape pool = Shape::Array(shape.element_type(), {kSmallArray});
    return Add({.shape = shape, .pool = trial_.Input(pool, index)});
  }
  Ids elements;
  for (const Shape& element : shape.elements()) {
    elements.push_back(Input(element, DeriveSeed(index, elements.size())));
  }
  return Tuple(std::move(elements));
}

LazyValues::Id LazyValues::Apply(const Exchange& exchange, Id operand) {
  return Add({.shape = exchange.shape(), .operands = {operand}, .exchange = exchange});
}

absl::StatusOr<LazyValues::Id> LazyValues::Apply(const Instruction& instruction, Ids operands) {
  HLO_RETURN_IF_ERROR(trial_.Spend(eval::kStartupWork + 20.0 * instruction.shape().node_count()));
  if (instruction.shape().is_dynamic()) return Error("it has a run-time size");
  if (instruction.is_opaque()) return Operate(instruction, std::move(operands));
  if (PassesOperandOn(instruction) || instruction.Is(Opcode::kAddDependency)) return operands[0];
  if (IsPlainCall(instruction)) return Run(*instruction.callee(), operands);
  switch (instruction.opcode()) {
    case Opcode::kTuple:
      return Tuple(std::move(operands));
    case Opcode::kGetTupleElement:
      return Element(operands[0], instruction.Get(attr::kIndex));
    case Opcode::kConstant:
      if (instruction.literal().is_known()) return Known(instruction.literal());
      return Input(instruction.shape(), trial_.SignatureOf(instruction));
    case Opcode::kWhile:
      return RunLoop(instruction, operands[0]);
    case Opcode::kConditional: {
      HLO_ASSIGN_OR_RETURN(const Literal selector, Whole(operands[0]));
      const int64_t branch = BranchFor(selector, instruction.callees().size());
      return Run(*instruction.callee(branch), {operands[branch + 1]});
    }
    default:
      return Operate(instruction, std::move(operands));
  }
}

absl::StatusOr<LazyValues::Id> LazyValues::Operate(const Instruction& instruction, Ids operands) {
  const auto is_at_hand = [&](Id id) { return IsSmall(ShapeOf(id)) && !nodes_[id].is_deferred(); };
  const ElementRule rule = RuleFor(instruction);
  const bool defers = rule.kind != ElementRule::Kind::kNone &&
                      !(IsSmall(instruction.shape()) && absl::c_all_of(operands, is_at_hand));
  std::vector<Literal> values;
  for (size_t k = defers ? rule.read_operands : 0; k < operands.size(); ++k) {
    HLO_ASSIGN_OR_RETURN(values.emplace_back(), Whole(operands[k]));
  }
  if (defers) {
    return Add({.shape = instruction.shape(),
                .operands = std::move(operands),
                .instruction = &instruction});
  }
  HLO_ASSIGN_OR_RETURN(const Literal value, trial_.evaluator().Evaluate(instruction, values));
  return Known(value);
}

// Terms have been made of all that this reaches, so its calls do not nest too deeply.
absl::StatusOr<LazyValues::Id> LazyValues::Run(const Computation& computation,
                                               const Ids& arguments) {
  Ids ids(computation.id_bound());
  for (const Instruction* instruction : PostOrder(computation)) {
    if (instruction->Is(Opcode::kParameter)) {
      ids[instruction->id()] = arguments[instruction->parameter_number()];
      continue;
    }
    Ids operands;
    for (const Instruction* operand : instruction->operands())
      operands.push_back(ids[operand->id()]);
    HLO_ASSIGN_OR_RETURN(ids[instruction->id()], Apply(*instruction, std::move(operands)));
  }
  return ids[computation.root()->id()];
}

absl::StatusOr<LazyValues::Id> LazyValues::RunLoop(const Instruction& loop, Id state) {
  while (true) {
    HLO_RETURN_IF_ERROR(trial_.Spend(eval::kStartupWork));
    HLO_ASSIGN_OR_RETURN(const Id condition, Run(*loop.while_condition(), {state}));
    HLO_ASSIGN_OR_RETURN(const Literal goes_on, Whole(condition));
    if (goes_on.GetInt(0) == 0) return state;
    HLO_ASSIGN_OR_RETURN(state, Run(*loop.while_body(), {state}));
  }
}

}  // namespace hlo::validate
