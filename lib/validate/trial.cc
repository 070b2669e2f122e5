#include "lib/validate/trial.h"

#include <vector>

#include "absl/algorithm/container.h"
#include "lib/validate/latitude.h"
#include "lib/validate/stand_ins.h"
#include "lib/validate/unfolding.h"
#include "lib/validate/values.h"

namespace hlo::validate {
namespace {

// Whether the interpreter calls it for each element. Noise in there would make that very slow, so
// the caller gets it instead.
bool IsCalledPerElement(const Computation& computation) {
  if (computation.call_sites().empty()) return false;
  const Instruction& caller = *computation.call_sites().front().instruction;
  return !IsPlainCall(caller) && !caller.Is(Opcode::kWhile) && !caller.Is(Opcode::kConditional) &&
         !caller.Is(Opcode::kAsyncStart) && !caller.Is(Opcode::kScan);
}

ElementType SumType(ElementType type) {
  if (IsComplex(type)) return ElementType::kC128;
  return IsFloat(type) ? ElementType::kF64 : ElementType::kS64;
}

void AddTo(Literal& sum, const Literal& array) {
  const int64_t count = std::min(sum.shape().element_count(), array.shape().element_count());
  for (int64_t i = 0; i < count; ++i) {
    if (IsInexact(sum.shape().element_type())) {
      sum.SetComplex(i, sum.GetComplex(i) + array.GetComplex(i));
    } else {
      sum.SetBits(i, sum.GetBits(i) + static_cast<uint64_t>(array.GetInt(i)));
    }
  }
}

}  // namespace

Trial::Trial(Comparison& comparison, const Sample& sample, Settings settings)
    : options_(comparison.options),
      signatures_(comparison.signatures),
      sample_(sample),
      settings_(std::move(settings)),
      evaluator_(Hooks(settings_.noise_round != 0)),
      undisturbed_(Hooks(false)) {
  if (settings_.noise_round != 0) noise_.emplace(options_, settings_.noise_round);
}

EvaluatorOptions Trial::Hooks(bool with_noise) {
  return {
      .max_memory = options_.max_memory,
      .max_work = settings_.max_work,
      .rng_seed = settings_.rng_seed.value_or(0),
      .stand_in =
          [this, with_noise](const Instruction& i, absl::Span<const Literal> operands) {
            return Substitute(i, operands, with_noise);
          },
      .prefers_stand_in =
          [this, with_noise](const Instruction& i) {
            if (settings_.rng_seed && IsRandom(i)) return false;
            return NeedsStandIn(i) ||
                   (with_noise && IsFloatArithmetic(i) && !IsCalledPerElement(*i.parent()));
          },
      .observer = [this](const Instruction& i, absl::Span<const Literal> operands,
                         const Literal& value) { Observe(i, operands, value); },
  };
}

absl::StatusOr<Literal> Trial::Substitute(const Instruction& instruction,
                                          absl::Span<const Literal> operands, bool with_noise) {
  double work = DrawingWork(instruction.shape());
  for (const Literal& operand : operands) work += DrawingWork(operand.shape());
  HLO_RETURN_IF_ERROR(Spend(work));
  if (with_noise && !NeedsStandIn(instruction) && IsFloatArithmetic(instruction)) {
    return noise_->Evaluate(instruction, operands, undisturbed_);
  }
  outcome_.stand_ins.insert(&instruction);
  // What a collective is given shows in its value.
  if (IsEffect(instruction) && !IsCollective(instruction.opcode())) {
    RecordEffect(instruction, operands);
  }
  return StandInValue(instruction, SignatureOf(instruction), operands, sample_);
}

absl::Status Trial::Spend(double work) {
  // Noise adds to the work of a run that is known to be affordable.
  const double limit = (noise_ ? 64.0 : 1.0) * static_cast<double>(settings_.max_work);
  if (work + static_cast<double>(outcome_.work) > std::min(limit, 0x1p62)) {
    return absl::ResourceExhaustedError("it needs too much work");
  }
  outcome_.work += static_cast<int64_t>(work);
  return absl::OkStatus();
}

void Trial::Observe(const Instruction& instruction, absl::Span<const Literal> operands,
                    const Literal& value) {
  if (instruction.is_root()) {
    const absl::Span<const CallSite> callers = instruction.parent()->call_sites();
    outcome_.computations_run.insert(instruction.parent());
    outcome_.iterations += !callers.empty() && callers.front().instruction->Is(Opcode::kWhile);
  }
  // The interpreter does not show what happens in reducers and the like.
  if (!instruction.Is(Opcode::kConditional) && !instruction.Is(Opcode::kWhile) &&
      !NeedsStandIn(instruction)) {
    outcome_.computations_run.insert(instruction.callees().begin(), instruction.callees().end());
  }
  outcome_.is_unspecified = outcome_.is_unspecified || IsUnspecified(instruction, operands, value);
  if (settings_.observer) settings_.observer(instruction, operands, value);
}

void Trial::RecordEffect(const Instruction& effect, absl::Span<const Literal> operands) {
  const uint64_t signature = SignatureOf(effect);
  std::vector<Literal> arrays = LiveArrays(Literal::Tuple({operands.begin(), operands.end()}));
  arrays.insert(arrays.begin(), Literal::IntScalar(ElementType::kS64, 1));
  int64_t number = Observation::kCount;
  for (const Literal& array : arrays) {
    Observation& sum = outcome_.observations[{signature, number++}];
    if (sum.effect == nullptr) {
      const ElementType type = array.shape().element_type();
      sum = {Literal::Zeros(array.shape().Plain().WithElementType(SumType(type))), type, &effect};
    }
    AddTo(sum.array, array);
  }
}

Literal Trial::Input(Shape shape, uint64_t index) {
  outcome_.work += static_cast<int64_t>(DrawingWork(shape));
  return sample_.Input(shape, index);
}

Outcome Trial::Finish(absl::StatusOr<Literal> result) {
  outcome_.status = result.status();
  outcome_.work += evaluator_.work_done() + undisturbed_.work_done();
  if (result.ok()) {
    outcome_.result = *std::move(result);
    int64_t number = 0;
    for (const Literal& array : LiveArrays(outcome_.result)) {
      outcome_.observations[{0, number++}] = {array, array.shape().element_type()};
    }
  }
  return std::move(outcome_);
}

}  // namespace hlo::validate
