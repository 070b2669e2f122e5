// The interpreter's front door, which checks the values that come from outside.

#include "lib/eval/evaluator.h"

#include <new>
#include <utility>

#include "absl/functional/function_ref.h"
#include "lib/eval/interpreter.h"

namespace hlo {
namespace {

absl::Status CheckGivenValues(const Instruction& user, InstructionSpan wanted,
                              absl::Span<const Literal> values) {
  if (values.size() != wanted.size()) {
    return ErrorAt(user, "evaluation needs ", wanted.size(), " values, but got ", values.size());
  }
  for (size_t i = 0; i < values.size(); ++i) {
    const Instruction& source = *wanted[i];
    if (!values[i].shape() || !Compatible(values[i].shape(), source.shape())) {
      return ErrorAt(source, "the value given for '", source.name(), "' is not a ",
                     source.shape().ToStringWithoutLayout());
    }
    if (!values[i].is_known()) {
      return ErrorAt(source, "the value given for '", source.name(), "' is elided");
    }
  }
  return absl::OkStatus();
}

// The budget may be more than the machine has.
eval::Result SurviveFailedAllocation(absl::FunctionRef<eval::Result()> evaluate) {
  try {
    return evaluate();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("evaluation ran out of memory");
  }
}

}  // namespace

class Evaluator::State : public eval::Interpreter {
 public:
  using Interpreter::Interpreter;
};

Evaluator::Evaluator(EvaluatorOptions options)
    : state_(std::make_unique<State>(std::move(options))) {}

Evaluator::~Evaluator() = default;

absl::StatusOr<Literal> Evaluator::Evaluate(const Computation& computation,
                                            absl::Span<const Literal> arguments) {
  const InterningScope scope;
  HLO_RETURN_IF_ERROR(CheckGivenValues(*computation.root(), computation.parameters(), arguments));
  return SurviveFailedAllocation([&] { return state_->Run(computation, arguments); });
}

absl::StatusOr<Literal> Evaluator::Evaluate(const Instruction& instruction,
                                            absl::Span<const Literal> operands) {
  const InterningScope scope;
  if (instruction.Is(Opcode::kParameter)) {
    return ErrorAt(instruction, "a parameter has no value of its own");
  }
  HLO_RETURN_IF_ERROR(CheckGivenValues(instruction, instruction.operands(), operands));
  return SurviveFailedAllocation([&] { return state_->Execute(instruction, operands); });
}

int64_t Evaluator::work_done() const { return state_->budget().work_done(); }

}  // namespace hlo
