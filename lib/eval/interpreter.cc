// The loop over a computation's instructions, and what all instructions have in common.

#include "lib/eval/interpreter.h"

#include <deque>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/cleanup/cleanup.h"
#include "absl/container/inlined_vector.h"
#include "lib/eval/convert.h"
#include "lib/eval/scalar_function.h"
#include "lib/ir/walk.h"
#include "lib/support/diagnostic.h"

namespace hlo::eval {
namespace {

// Reducers that reduce in their turn: this many fit any thread's stack.
constexpr int kMaxElementDepth = 64;

// Counts one level for as long as it lives.
class Nesting {
 public:
  explicit Nesting(int& depth) : depth_(++depth) {}
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --depth_; }

 private:
  int& depth_;
};

// `value` under `shape`, from which it may differ in layouts, dynamic marks and float types.
Literal Conform(const Literal& value, Shape shape) {
  if (value.shape() == shape) return value;
  if (shape.is_tuple()) {
    std::vector<Literal> elements;
    elements.reserve(shape.tuple_size());
    for (int64_t i = 0; i < shape.tuple_size(); ++i) {
      elements.push_back(Conform(value.elements()[i], shape.element(i)));
    }
    return Literal::Tuple(std::move(elements));
  }
  if (!shape.is_array()) return value;
  DynamicMask shrunk = 0;
  for (int64_t d = 0; d < shape.rank(); ++d) {
    if (value.dynamic_sizes()[d] != shape.dimension(d)) shrunk |= DynamicMask{1} << d;
  }
  if (shrunk != 0) shape = shape.WithDynamicMask(shape.dynamic_mask() | shrunk);
  Literal result = ConvertTo(value, shape.element_type()).WithShape(shape);
  if (shrunk != 0) result.set_dynamic_sizes(value.dynamic_sizes());
  return result;
}

// Points an error at `instruction`, unless it already points into a callee. The code is kept.
absl::Status Locate(const Instruction& instruction, const absl::Status& error) {
  if (IsRendered(error)) return error;
  return WithCode(ErrorAt(instruction, "cannot evaluate ", instruction.opcode(), " '",
                          instruction.name(), "': ", MessageOf(error)),
                  error.code());
}

// Each member of a tuple is visited a few times, to be passed on and accounted for.
Cost StartupCost(Shape shape) { return {.work = kStartupWork + 20.0 * (shape.node_count() - 1)}; }

bool NeedsLiveSizes(const Invocation& call) {
  return call.instruction.Is(Opcode::kDynamicReshape) ||
         absl::c_any_of(call.operands, [](const Literal& x) { return x.shape().is_dynamic(); });
}

}  // namespace

struct Interpreter::Plan {
  std::vector<Instruction*> order;
  // By id: after what a value is freed. Null for the root, and for parameters, which the caller
  // keeps alive anyway.
  std::vector<const Instruction*> last_use;
  std::unique_ptr<ScalarFunction> scalar_function;
};

// One run of a computation. Its values count against the budget while they are here.
class Interpreter::Frame {
 public:
  Frame(Interpreter& interpreter, const Computation& computation, Values arguments)
      : interpreter_(interpreter),
        plan_(interpreter.PlanFor(computation)),
        root_(*computation.root()),
        arguments_(arguments),
        values_(computation.id_bound()) {}
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame() {
    for (Literal& value : values_) Drop(value);
  }

  // Goes on to the end, or until an instruction asks for a callee.
  absl::Status Resume() {
    for (; next_ < plan_.order.size(); ++next_) {
      const Instruction& instruction = *plan_.order[next_];
      if (progress_.runs == 0) {
        for (const Instruction* operand : instruction.operands()) {
          operands_.push_back(values_[operand->id()]);
        }
      }
      const Invocation call = {instruction, operands_, instruction.shape(), interpreter_,
                               progress_};
      HLO_ASSIGN_OR_RETURN(Literal value,
                           instruction.Is(Opcode::kParameter)
                               ? interpreter_.Bind(call, arguments_[instruction.parameter_number()])
                               : interpreter_.Step(call));
      if (progress_.callee != nullptr) break;
      Retire(instruction, std::move(value));
    }
    return absl::OkStatus();
  }

  Progress& progress() { return progress_; }
  // The instruction that has asked for a callee. A while runs two of them in each trip.
  EvaluationStep::Caller caller() const {
    const Instruction* instruction = plan_.order[next_];
    return {instruction, progress_.runs / (instruction->Is(Opcode::kWhile) ? 2 : 1)};
  }
  const Literal& result() const { return values_[root_.id()]; }

 private:
  void Retire(const Instruction& instruction, Literal value) {
    operands_.clear();
    if (!instruction.callees().empty() || IsAsync(instruction.opcode())) progress_ = {};
    if (plan_.last_use[instruction.id()] != &instruction) {
      interpreter_.budget_.Hold(value);
      values_[instruction.id()] = std::move(value);
    }
    for (const Instruction* operand : instruction.operands()) {
      if (plan_.last_use[operand->id()] == &instruction) Drop(values_[operand->id()]);
    }
  }

  void Drop(Literal& value) {
    if (!value.shape()) return;
    interpreter_.budget_.Release(value);
    value = Literal();
  }

  Interpreter& interpreter_;
  const Plan& plan_;
  const Instruction& root_;
  Values arguments_;
  std::vector<Literal> values_;  // By id.
  size_t next_ = 0;
  absl::InlinedVector<Literal, 4> operands_;  // Of the next instruction, as is the progress.
  Progress progress_;
};

Interpreter::Interpreter(EvaluatorOptions options)
    : options_(std::move(options)),
      budget_(options_.max_memory, options_.max_work),
      random_(options_.rng_seed),
      rng_counter_(options_.rng_seed) {}

Interpreter::~Interpreter() = default;

Interpreter::Plan& Interpreter::PlanFor(const Computation& computation) {
  std::unique_ptr<Plan>& known = plans_[&computation];
  if (known != nullptr) return *known;
  auto plan = std::make_unique<Plan>();
  plan->order = PostOrder(computation);
  plan->last_use.resize(computation.id_bound());
  for (const Instruction* instruction : plan->order) {
    plan->last_use[instruction->id()] = instruction;
    for (const Instruction* operand : instruction->operands()) {
      plan->last_use[operand->id()] = instruction;
    }
  }
  for (const Instruction* kept : computation.parameters()) plan->last_use[kept->id()] = nullptr;
  plan->last_use[computation.root()->id()] = nullptr;
  known = std::move(plan);
  return *known;
}

ScalarFunction& Interpreter::AsScalarFunction(const Computation& computation) {
  std::unique_ptr<ScalarFunction>& function = PlanFor(computation).scalar_function;
  if (function == nullptr) function = std::make_unique<ScalarFunction>(computation, *this);
  return *function;
}

bool Interpreter::PrefersStandIn(const Instruction& instruction) const {
  return options_.stand_in && options_.prefers_stand_in && options_.prefers_stand_in(instruction);
}

Result Interpreter::Run(const Computation& computation, Values arguments) {
  std::deque<Frame> stack;  // A frame must stay in place, since its callee's arguments are in it.
  stack.emplace_back(*this, computation, arguments);
  const absl::Cleanup unwind = [this, depth = callers_.size()] { callers_.resize(depth); };
  while (true) {
    HLO_RETURN_IF_ERROR(stack.back().Resume());
    if (const Progress& progress = stack.back().progress(); progress.callee != nullptr) {
      callers_.push_back(stack.back().caller());
      stack.emplace_back(*this, *progress.callee, progress.arguments);
      continue;
    }
    Literal value = stack.back().result();
    stack.pop_back();
    if (stack.empty()) return value;
    callers_.pop_back();
    stack.back().progress().Deliver(std::move(value));
  }
}

Result Interpreter::RunOnElements(const Computation& computation, Values arguments) {
  if (element_depth_ >= kMaxElementDepth) {
    return absl::ResourceExhaustedError(
        StrCat("reducers, comparators and maps are nested more than ", kMaxElementDepth, " deep"));
  }
  const Nesting nesting(element_depth_);
  return Run(computation, arguments);
}

Result Interpreter::Execute(const Instruction& instruction, Values operands) {
  Progress progress;
  while (true) {
    Result value = Step({instruction, operands, instruction.shape(), *this, progress});
    if (progress.callee == nullptr) return value;
    HLO_ASSIGN_OR_RETURN(Literal returned, Run(*progress.callee, progress.arguments));
    progress.Deliver(std::move(returned));
  }
}

Result Interpreter::Bind(const Invocation& parameter, const Literal& argument) {
  const absl::Status paid = budget_.Spend(StartupCost(parameter.shape));
  return Finish(parameter, paid.ok() ? Result(argument) : paid);
}

Result Interpreter::Step(const Invocation& call) {
  if (PrefersStandIn(call.instruction)) return Finish(call, StandIn(call));
  Result value = Compute(call);
  if (call.progress.callee != nullptr) return value;
  if (options_.stand_in && absl::IsUnimplemented(value.status()) && !IsRendered(value.status())) {
    value = StandIn(call);
  }
  return Finish(call, std::move(value));
}

Result Interpreter::Compute(const Invocation& call) {
  const Kernel kernel = KernelFor(call.instruction);
  if (kernel.evaluate == nullptr || call.instruction.is_opaque()) {
    return NoValue("its opcode or one of its attributes is unknown");
  }
  if (call.progress.runs == 0) HLO_RETURN_IF_ERROR(budget_.Spend(StartupCost(call.shape)));
  if (kernel.kind == Kernel::Kind::kStructural) return kernel.evaluate(call);
  if (call.shape.holds_buffer()) return NoValue("only custom calls know what a buffer holds");
  const double elements = ElementCount(call.shape);
  HLO_RETURN_IF_ERROR(call.Afford({.work = elements}));
  if (NeedsLiveSizes(call)) return EvaluateOnLiveElements(kernel, call);
  if (elements == 0) return Literal::Zeros(call.shape);
  return kernel.evaluate(call);
}

Result Interpreter::StandIn(const Invocation& call) {
  HLO_RETURN_IF_ERROR(call.Afford({.work = kStartupWork + ElementCount(call.shape)}));
  return options_.stand_in(call.instruction, call.operands);
}

// Gives the value its instruction's shape or the error its location, and tells the observer.
Result Interpreter::Finish(const Invocation& call, Result value) {
  if (value.ok() && !Compatible(value->shape(), call.shape)) {
    const absl::Status convertible =
        CompatibleIgnoringPrecision(value->shape(), call.shape)
            ? call.Afford({.work = ElementCount(call.shape)})
            : Error("its value is ", value->shape().ToStringWithoutLayout(), ", not ",
                    call.shape.ToStringWithoutLayout());
    if (!convertible.ok()) value = convertible;
  }
  if (!value.ok()) return Locate(call.instruction, value.status());
  if (value->shape() != call.shape) value = Conform(*value, call.shape);
  if (options_.observer && element_depth_ == 0) {
    options_.observer(call.instruction, call.operands, *value);
  }
  if (options_.inspector && element_depth_ == 0) {
    HLO_RETURN_IF_ERROR(options_.inspector({call.instruction, call.operands, *value, callers_}));
  }
  return value;
}

}  // namespace hlo::eval
