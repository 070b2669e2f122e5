// Translates scalar computations into steps on registers, and runs those.

#include "lib/eval/scalar_function.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "lib/eval/arrays.h"
#include "lib/eval/interpreter.h"
#include "lib/ir/walk.h"

namespace hlo::eval {
namespace {

constexpr int64_t kMaxLanes = 256;
// Inlining can grow a computation exponentially. Past these limits it is interpreted.
constexpr int kMaxInlinedDepth = 16;
constexpr int64_t kMaxTranslatedValues = 4096;

bool HoldsOnlyScalars(Shape shape) {
  if (!shape.is_tuple()) return shape.is_array() && shape.element_count() == 1;
  return std::all_of(shape.elements().begin(), shape.elements().end(), HoldsOnlyScalars);
}

bool KeepsItsScalar(const Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::kBitcast:
    case Opcode::kBroadcast:
    case Opcode::kCopy:
    case Opcode::kReshape:
      return instruction.shape().is_array() &&
             instruction.element_type() == instruction.operand(0)->element_type();
    default:
      return false;
  }
}

std::vector<int> LeavesOfElement(const std::vector<int>& leaves, Shape tuple, int64_t index) {
  auto first = leaves.begin();
  for (int64_t i = 0; i < index; ++i) first += tuple.element(i).leaf_count();
  return {first, first + tuple.element(index).leaf_count()};
}

}  // namespace

ScalarFunction::ScalarFunction(const Computation& computation, Interpreter& interpreter)
    : computation_(computation), interpreter_(interpreter) {
  compiled_ = Compile();
}

bool ScalarFunction::Compile() {
  std::vector<Leaves> parameters;
  for (const Instruction* parameter : computation_.parameters()) {
    parameters.push_back({AddRegister(parameter->element_type())});
  }
  std::optional<Leaves> results = Inline(computation_, parameters, 0);
  if (!results) return false;
  results_ = *std::move(results);
  // Storing one result must not overwrite an argument that is another result.
  for (int& result : results_) {
    if (result >= computation_.parameter_count()) continue;
    const ElementType type = parameter_type(result);
    result = AddStep(ElementwiseOp::Conversion(type, type), {parameters[result]}, type);
  }
  return true;
}

std::optional<ScalarFunction::Leaves> ScalarFunction::Inline(const Computation& computation,
                                                             absl::Span<const Leaves> arguments,
                                                             int depth) {
  if (depth > kMaxInlinedDepth || computation.id_bound() > kMaxTranslatedValues) {
    return std::nullopt;
  }
  std::vector<Leaves> values(computation.id_bound());
  for (const Instruction* instruction : PostOrder(computation)) {
    translated_ += instruction->shape().node_count();
    if (translated_ > kMaxTranslatedValues || !HoldsOnlyScalars(instruction->shape())) {
      return std::nullopt;
    }
    if (instruction->Is(Opcode::kParameter)) {
      values[instruction->id()] = arguments[instruction->parameter_number()];
      continue;
    }
    std::vector<Leaves> operands;
    for (const Instruction* operand : instruction->operands()) {
      operands.push_back(values[operand->id()]);
    }
    std::optional<Leaves> value = Translate(*instruction, operands, depth);
    if (!value) return std::nullopt;
    values[instruction->id()] = *std::move(value);
  }
  return values[computation.root()->id()];
}

std::optional<ScalarFunction::Leaves> ScalarFunction::Translate(const Instruction& instruction,
                                                                absl::Span<const Leaves> operands,
                                                                int depth) {
  if (instruction.is_opaque() || interpreter_.PrefersStandIn(instruction)) return std::nullopt;
  if (KeepsItsScalar(instruction)) return operands[0];
  switch (instruction.opcode()) {
    case Opcode::kCall:
    case Opcode::kFusion:
      return Inline(*instruction.callee(), operands, depth + 1);
    case Opcode::kGetTupleElement:
      return LeavesOfElement(operands[0], instruction.operand(0)->shape(),
                             instruction.Get(attr::kIndex));
    case Opcode::kTuple: {
      Leaves all;
      for (const Leaves& operand : operands) all.insert(all.end(), operand.begin(), operand.end());
      return all;
    }
    default:
      break;
  }
  if (!instruction.shape().is_array()) return std::nullopt;
  if (instruction.Is(Opcode::kConstant) && instruction.literal().is_known()) {
    const int constant = AddRegister(instruction.element_type());
    registers_[constant].constant = instruction.literal();
    return Leaves{constant};
  }
  if (!IsElementwise(instruction.opcode())) return std::nullopt;
  const std::optional<ElementwiseOp> op = ElementwiseOp::For(instruction);
  if (!op) return std::nullopt;
  return Leaves{AddStep(*op, operands, instruction.element_type())};
}

int ScalarFunction::AddRegister(ElementType type) {
  registers_.push_back({.width = ByteWidth(type)});
  return static_cast<int>(registers_.size()) - 1;
}

int ScalarFunction::AddStep(const ElementwiseOp& op, absl::Span<const Leaves> operands,
                            ElementType type) {
  Step step = {op, {}, AddRegister(type)};
  for (size_t i = 0; i < operands.size(); ++i) step.operands[i] = operands[i][0];
  steps_.push_back(step);
  work_per_element_ += op.work_per_element();
  return step.result;
}

double ScalarFunction::Work(double elements, double batches) const {
  constexpr double kWorkPerStep = 12;
  if (!compiled_) return elements * kStartupWork;
  return elements * work_per_element_ + batches * kWorkPerStep * (steps_.size() + 1.0);
}

void ScalarFunction::MakeRoom(int64_t lanes) {
  constexpr int64_t kWidestElement = 16;
  lanes_ = lanes;
  storage_.resize(registers_.size() * lanes * kWidestElement);
  std::byte* next = storage_.data();
  for (Register& slot : registers_) {
    slot.data = slot.storage = next;
    next += lanes * kWidestElement;
    if (!slot.constant.shape()) continue;
    Box({lanes}, {0}).Read(AddressOf(slot.constant), slot.width, slot.storage);
  }
}

absl::Status ScalarFunction::Call(absl::Span<const std::byte* const> arguments,
                                  absl::Span<std::byte* const> results, int64_t count) {
  if (!compiled_) return Interpret(arguments, results, count);
  for (int64_t start = 0; start < count; start += kMaxLanes) {
    const int64_t lanes = std::min(kMaxLanes, count - start);
    if (lanes > lanes_) MakeRoom(lanes);
    for (size_t i = 0; i < arguments.size(); ++i) {
      registers_[i].data = arguments[i] + start * registers_[i].width;
    }
    for (const Step& step : steps_) {
      const auto& [a, b, c] = step.operands;
      step.op.Apply({registers_[a].data, registers_[b].data, registers_[c].data},
                    registers_[step.result].storage, lanes);
    }
    for (size_t i = 0; i < results.size(); ++i) {
      const Register& result = registers_[results_[i]];
      std::memcpy(results[i] + start * result.width, result.data, lanes * result.width);
    }
  }
  return absl::OkStatus();
}

absl::Status ScalarFunction::Interpret(absl::Span<const std::byte* const> arguments,
                                       absl::Span<std::byte* const> results, int64_t count) {
  std::vector<Literal> scalars;
  for (const Instruction* parameter : computation_.parameters()) {
    scalars.push_back(Literal::Zeros(parameter->shape()));
  }
  for (int64_t lane = 0; lane < count; ++lane) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      const int64_t width = WidthOf(scalars[i]);
      std::memcpy(MutableAddressOf(scalars[i]), arguments[i] + lane * width, width);
    }
    HLO_ASSIGN_OR_RETURN(const Literal value, interpreter_.RunOnElements(computation_, scalars));
    for (size_t i = 0; i < results.size(); ++i) {
      const Literal& scalar = value.shape().is_tuple() ? value.elements()[i] : value;
      std::memcpy(results[i] + lane * WidthOf(scalar), AddressOf(scalar), WidthOf(scalar));
    }
  }
  return absl::OkStatus();
}

}  // namespace hlo::eval
