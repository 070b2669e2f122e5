#include "lib/validate/whole_runs.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "lib/ir/walk.h"
#include "lib/validate/entry_run.h"
#include "lib/validate/first_difference.h"
#include "lib/validate/judge.h"
#include "lib/validate/loop_plan.h"
#include "lib/validate/tolerance.h"
#include "lib/validate/values.h"

namespace hlo::validate {
namespace {

constexpr size_t kShownInputs = 6;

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
  WholeRuns(Version& before, Version& after, Comparison& comparison, Verdict& verdict)
      : before_(before),
        after_(after),
        comparison_(comparison),
        options_(comparison.options),
        verdict_(verdict),
        old_budget_(EntryRunBudget(options_)),
        new_budget_(4 * old_budget_) {}

  Coverage Compare() {
    if (before_.obstacle.ok()) before_.obstacle = CheckRunnable(*before_.module, options_);
    if (before_.obstacle.ok()) before_.obstacle = OutcomeOf(before_, 0).status;
    after_.obstacle = before_.obstacle;
    if (!before_.obstacle.ok()) return {.excuse = ExcuseFor(before_.obstacle)};
    CompareOn(0);
    const Outcome& first = OutcomeOf(after_, 0);
    if (!first.status.ok()) return {.excuse = ExcuseFor(first.status)};

    // On other inputs, a loop may go on for ever.
    const int64_t work = OutcomeOf(before_, 0).work;
    const int samples =
        HasInputs() ? Sample::CountFor(options_, std::max(work, first.work / 4)) : 1;
    if (!options_.arguments.empty()) CompareOn(Sample::kGiven);
    old_budget_ = std::min(old_budget_, 16 * work + kLeastWork);
    new_budget_ = std::min(new_budget_, 4 * old_budget_ + 16 * first.work);
    for (int number = 1; number < samples; ++number) CompareOn(number);
    if (verdict_.fault) return {};
    if (meets_unknown_call_ || !comparison_.new_calls.empty()) {
      return {.excuse = "the modules have different unknown custom calls"};
    }
    Report();
    if (!AllChangesRan()) return {.excuse = "some of what has changed did not run"};
    if (!is_convincing_) return {.excuse = "rounding or NaNs could hide a fault"};
    const bool is_exact_enough = comparison_.keeps != Keeps::kValue || are_identical_;
    return {.is_checked = true, .is_settled = clean_ == tried_ && is_exact_enough};
  }

 private:
  static constexpr int64_t kLeastWork = 1 << 20;

  Outcome Run(const Version& version, int number, Trial::Settings settings) const {
    return RunEntry(*version.module, comparison_, number, std::move(settings));
  }

  bool HasInputs() {
    return before_.module->entry()->parameter_count() > 0 ||
           !OutcomeOf(before_, 0).stand_ins.empty();
  }

  const Outcome& OutcomeOf(Version& version, int number) {
    const auto [it, is_new] = version.outcomes.try_emplace(number);
    if (is_new)
      it->second = Run(version, number, {&version == &after_ ? new_budget_ : old_budget_});
    return it->second;
  }

  void CompareOn(int number) {
    if (verdict_.fault || meets_unknown_call_) return;
    ++tried_;
    const Outcome& old_outcome = OutcomeOf(before_, number);
    if (!old_outcome.status.ok()) {
      after_.outcomes[number].status = old_outcome.status;
      if (number == Sample::kGiven) {
        verdict_.not_checked.push_back(StrCat("the given inputs: ", ExcuseFor(old_outcome.status)));
      }
      return;
    }
    const Outcome& new_outcome = OutcomeOf(after_, number);
    if (!new_outcome.status.ok()) {
      if (new_outcome.iterations > 8 * old_outcome.iterations + 1000 &&
          !LoopPlan(comparison_).has_new_loops()) {
        verdict_.fault = {before_.module->entry()->location(), "made a loop run on and on",
                          DescribeInputs(number)};
      }
      return;
    }
    const Judgement judgement = Judge(old_outcome, new_outcome, options_, [&](int round) {
      return Run(before_, number, {new_budget_, round});
    });
    if (judgement.kind == Judgement::Kind::kDifferent) {
      meets_unknown_call_ = !comparison_.new_calls.empty() || LosesCall(old_outcome);
      if (!meets_unknown_call_) Blame(number, judgement.key);
      return;
    }
    if (judgement.kind > Judgement::Kind::kRounding) return;
    const bool is_clean = judgement.kind == Judgement::Kind::kSame;
    ++(is_clean ? clean_ : rounded_);
    is_convincing_ = is_convincing_ || (is_clean && IsInformative(old_outcome));
    are_identical_ =
        are_identical_ && !DifferByRounding(old_outcome.result, new_outcome.result, options_);
    stand_ins_.insert(old_outcome.stand_ins.begin(), old_outcome.stand_ins.end());
    run_.insert(new_outcome.computations_run.begin(), new_outcome.computations_run.end());
  }

  bool LosesCall(const Outcome& old_outcome) {
    return absl::c_any_of(old_outcome.stand_ins,
                          [&](const Instruction* i) { return comparison_.IsLostCall(*i); });
  }

  std::vector<std::string> DescribeInputs(int number) const {
    const Sample sample(options_, number);
    const InstructionSpan parameters = before_.module->entry()->parameters();
    if (parameters.empty()) return {"the module has no inputs"};
    std::vector<std::string> lines = {StrCat("on ", sample.Describe())};
    for (const Instruction* parameter : parameters.subspan(0, kShownInputs)) {
      const Literal value = ArgumentFor(*parameter, options_, number);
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
        Run(version, number, {new_budget_, 0, std::move(observer)});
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

  void Report() {
    if (clean_ + rounded_ == 0) return;
    std::string line = "the whole module";
    if (HasInputs()) line += StrCat(" on ", Counted(clean_ + rounded_, "set"), " of inputs");
    if (!stand_ins_.empty()) line += StrCat(", with ", Counted(stand_ins_.size(), "stand-in"));
    if (rounded_ > 0) line += StrCat(", on ", rounded_, " only as far as rounding allows");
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
  Comparison& comparison_;
  const ValidationOptions& options_;
  Verdict& verdict_;
  // Of one run. An expansion takes more work than what it expands.
  int64_t old_budget_;
  int64_t new_budget_;
  // Sets of inputs: all, those that agreed, and those that took noise to agree.
  int tried_ = 0;
  int clean_ = 0;
  int rounded_ = 0;
  bool is_convincing_ = false;
  bool are_identical_ = true;
  bool meets_unknown_call_ = false;
  absl::flat_hash_set<const Instruction*> stand_ins_;
  absl::flat_hash_set<const Computation*> run_;
};

}  // namespace

Coverage CompareWholeRuns(Version& before, Version& after, Comparison& comparison,
                          Verdict& verdict) {
  return WholeRuns(before, after, comparison, verdict).Compare();
}

}  // namespace hlo::validate
