#include "lib/validate/whole_runs.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "lib/eval/budget.h"
#include "lib/ir/walk.h"
#include "lib/validate/first_difference.h"
#include "lib/validate/judge.h"
#include "lib/validate/values.h"

namespace hlo::validate {
namespace {

constexpr size_t kShownInputs = 6;

// Refuses at once what a run would take long to refuse.
absl::Status CheckRunnable(const Module& module, const ValidationOptions& options,
                           int64_t max_work) {
  double work = 0;
  double bytes = 0;
  for (const Instruction* parameter : module.entry()->parameters()) {
    work += DrawingWork(parameter->shape());
    bytes += static_cast<double>(ByteSize(parameter->shape()));
  }
  for (const Computation* computation : ReachableComputations(module.entry())) {
    for (const Instruction* instruction : computation->instructions()) {
      if (instruction->shape().is_unbounded()) return Error("it has a dimension without a bound");
      if (instruction->shape().is_array()) work += eval::ElementCount(instruction->shape());
    }
  }
  if (bytes > static_cast<double>(options.max_memory) || work > static_cast<double>(max_work)) {
    return absl::ResourceExhaustedError("");
  }
  return absl::OkStatus();
}

std::string_view ReasonOf(const absl::Status& obstacle) {
  if (absl::IsResourceExhausted(obstacle)) return "it is too large for --max-work or --max-memory";
  const std::string_view message = MessageOf(obstacle);
  return message.substr(0, message.find('\n'));
}

// Whether most of the floats in the result are numbers. A NaN agrees with a NaN, however it arose.
bool IsInformative(const Outcome& outcome) {
  constexpr int64_t kLookedAt = 256;
  int64_t balance = 0;
  for (const auto& [key, observation] : outcome.observations) {
    if (!IsInexact(observation.precision)) continue;
    const int64_t count = observation.array.shape().element_count();
    for (int64_t i = 0; i < count; i += 1 + count / kLookedAt) {
      balance += std::isfinite(observation.array.GetDouble(i)) ? 1 : -1;
    }
  }
  return balance >= 0;
}

class WholeRuns {
 public:
  WholeRuns(Version& before, Version& after, const ValidationOptions& options, Verdict& verdict)
      : before_(before),
        after_(after),
        options_(options),
        verdict_(verdict),
        max_work_(options.max_work / 16) {}

  bool Compare() {
    if (before_.obstacle.ok())
      before_.obstacle = CheckRunnable(*before_.module, options_, max_work_);
    if (before_.obstacle.ok()) before_.obstacle = OutcomeOf(before_, 0).status;
    after_.obstacle = before_.obstacle;
    if (!before_.obstacle.ok()) {
      verdict_.not_checked.push_back(StrCat("the module as a whole: ", ReasonOf(before_.obstacle)));
      return false;
    }
    const int64_t work = OutcomeOf(before_, 0).work;
    const int samples = HasInputs() ? Sample::CountFor(options_, work) : 1;
    // On other inputs, a loop may go on for ever.
    max_work_ = std::min(max_work_, 16 * work + kLeastWork);
    for (int number = 0; number < samples && !verdict_.fault; ++number) CompareOn(number);
    if (verdict_.fault) return true;
    Report(samples);
    return informative_ && rounded_ == 0 && agreed_ == samples && AllChangesRan();
  }

 private:
  static constexpr int64_t kLeastWork = 1 << 20;

  Outcome Run(const Version& version, int number, Trial::Settings settings) const {
    const Computation& entry = *version.module->entry();
    Trial trial(options_, Sample(options_, number), std::move(settings));
    std::vector<Literal> arguments;
    for (const Instruction* parameter : entry.parameters()) {
      arguments.push_back(trial.Input(parameter->shape(), arguments.size()));
    }
    return trial.Finish(trial.evaluator().Evaluate(entry, arguments));
  }

  bool HasInputs() {
    return before_.module->entry()->parameter_count() > 0 ||
           !OutcomeOf(before_, 0).stand_ins.empty();
  }

  // An expansion takes more work than what it expands.
  int64_t MaxWorkOf(const Version& version) const {
    return &version == &after_ ? 4 * max_work_ : max_work_;
  }

  const Outcome& OutcomeOf(Version& version, int number) {
    const auto [it, is_new] = version.outcomes.try_emplace(number);
    if (is_new) it->second = Run(version, number, {MaxWorkOf(version)});
    return it->second;
  }

  void CompareOn(int number) {
    const Outcome& old_outcome = OutcomeOf(before_, number);
    if (!old_outcome.status.ok()) {
      after_.outcomes[number].status = old_outcome.status;
      return;
    }
    const Outcome& new_outcome = OutcomeOf(after_, number);
    if (!new_outcome.status.ok()) {
      if (new_outcome.iterations > 8 * old_outcome.iterations + 1000) {
        verdict_.fault = {before_.module->entry()->location(), "made a loop run on and on",
                          DescribeInputs(number)};
      }
      return;
    }
    const Judgement judgement = Judge(old_outcome, new_outcome, options_, [&](int round) {
      return Run(before_, number, {MaxWorkOf(after_), round});
    });
    if (judgement.kind == Judgement::Kind::kDifferent) return Blame(number, judgement.key);
    agreed_ += judgement.kind != Judgement::Kind::kUndecided;
    rounded_ += judgement.kind == Judgement::Kind::kRounding;
    informative_ = informative_ || IsInformative(old_outcome);
    stand_ins_.insert(old_outcome.stand_ins.begin(), old_outcome.stand_ins.end());
    run_.insert(new_outcome.computations_run.begin(), new_outcome.computations_run.end());
  }

  std::vector<std::string> DescribeInputs(int number) const {
    const Sample sample(options_, number);
    const InstructionSpan parameters = before_.module->entry()->parameters();
    if (parameters.empty()) return {"the module has no inputs"};
    std::vector<std::string> lines = {
        StrCat("on ", sample.description(), ", from --seed=", options_.seed)};
    for (const Instruction* parameter : parameters.subspan(0, kShownInputs)) {
      const Literal value = sample.Input(parameter->shape(), parameter->parameter_number());
      lines.push_back(StrCat("input '", parameter->name(), "': ", Excerpt(value)));
    }
    if (parameters.size() > kShownInputs) {
      lines.push_back(StrCat("and ", Counted(parameters.size() - kShownInputs, "more input")));
    }
    return lines;
  }

  void Blame(int number, Observation::Key key) {
    const auto watch = [&](const Version& version) {
      return [&](Trial::Observer observer) {
        Run(version, number, {MaxWorkOf(after_), 0, std::move(observer)});
      };
    };
    std::optional<Fault> fault = FindFirstDifference(watch(before_), watch(after_), options_);
    if (!fault) fault = DescribeObservation(number, key);
    const std::vector<std::string> inputs = DescribeInputs(number);
    fault->details.insert(fault->details.begin(), inputs.begin(), inputs.end());
    verdict_.fault = std::move(fault);
  }

  // For when no instruction that both versions have shows the difference.
  Fault DescribeObservation(int number, Observation::Key key) {
    const Outcome& old_outcome = OutcomeOf(before_, number);
    const Outcome& new_outcome = OutcomeOf(after_, number);
    if (key.first == 0) {
      const Instruction& root = *before_.module->entry()->root();
      Fault fault = {root.location(), StrCat("changed the value of '", root.name(), "'")};
      DescribeValues(old_outcome.result, new_outcome.result, options_, fault.details);
      return fault;
    }
    const Observation* sides[2] = {};
    const Instruction* effect = nullptr;
    for (const int side : {1, 0}) {
      const auto& observations = (side == 0 ? old_outcome : new_outcome).observations;
      if (!observations.contains(key)) continue;
      sides[side] = &observations.at(key);
      effect = sides[side]->effect;
    }
    if (key.second == Observation::kCount || sides[0] == nullptr || sides[1] == nullptr) {
      const auto times = [](const Observation* count) {
        return Counted(count != nullptr ? count->array.GetInt(0) : 0, "time");
      };
      return {effect->location(),
              StrCat("changed how often the side effect '", effect->name(), "' happens"),
              {StrCat("before: ", times(sides[0])), StrCat("after:  ", times(sides[1]))}};
    }
    Fault fault = {effect->location(),
                   StrCat("changed what the side effect '", effect->name(), "' is given"),
                   {"these are sums over each time that it happens"}};
    DescribeValues(sides[0]->array, sides[1]->array, options_, fault.details);
    return fault;
  }

  void Report(int samples) {
    if (agreed_ < samples) {
      verdict_.not_checked.push_back(StrCat("the whole module on ",
                                            Counted(samples - agreed_, "set"),
                                            " of inputs: it needs more than --max-work allows"));
    }
    if (agreed_ == 0) return;
    verdict_.values_checked = informative_;
    std::string line = "the whole module";
    if (HasInputs()) line += StrCat(" on ", Counted(agreed_, "set"), " of inputs");
    if (!stand_ins_.empty()) line += StrCat(", with ", Counted(stand_ins_.size(), "stand-in"));
    if (rounded_ > 0) line += StrCat(", on ", rounded_, " only as far as rounding allows");
    if (!informative_) line += ", though its results are mostly not numbers";
    verdict_.checked.push_back(std::move(line));
  }

  bool AllChangesRan() const {
    const absl::flat_hash_set<uint64_t> old_ones(before_.fingerprints.begin(),
                                                 before_.fingerprints.end());
    return absl::c_all_of(ReachableComputations(after_.module->entry()), [&](const Computation* c) {
      return run_.contains(c) || old_ones.contains(after_.fingerprints[c->id()]);
    });
  }

  Version& before_;
  Version& after_;
  const ValidationOptions& options_;
  Verdict& verdict_;
  int64_t max_work_;  // Of one run.
  int agreed_ = 0;
  int rounded_ = 0;
  bool informative_ = false;
  absl::flat_hash_set<const Instruction*> stand_ins_;
  absl::flat_hash_set<const Computation*> run_;
};

}  // namespace

bool CompareWholeRuns(Version& before, Version& after, const ValidationOptions& options,
                      Verdict& verdict) {
  return WholeRuns(before, after, options, verdict).Compare();
}

}  // namespace hlo::validate
