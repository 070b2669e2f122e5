// The elements of one array need not be independent, so no table says how far apart two samples of
// it may lie. The original is sampled several times to find that out.

#include "lib/validate/distributions.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "absl/algorithm/container.h"
#include "lib/eval/budget.h"
#include "lib/ir/walk.h"
#include "lib/validate/entry_run.h"
#include "lib/validate/judge.h"
#include "lib/validate/stand_ins.h"
#include "lib/validate/tolerance.h"
#include "lib/validate/values.h"

namespace hlo::validate {
namespace {

// All that one array of the result was in several runs.
struct Draws {
  Literal first;
  bool varies = false;
  std::vector<double> numbers = {};  // Sorted.
};

// The Kolmogorov-Smirnov distance: the most by which the shares of numbers up to some limit differ.
double Distance(const std::vector<double>& a, const std::vector<double>& b) {
  const auto share = [](const std::vector<double>& numbers, double limit) {
    return static_cast<double>(absl::c_upper_bound(numbers, limit) - numbers.begin()) /
           static_cast<double>(std::max<size_t>(1, numbers.size()));
  };
  double distance = 0;
  for (const std::vector<double>* limits : {&a, &b}) {
    for (const double x : *limits)
      distance = std::max(distance, std::abs(share(a, x) - share(b, x)));
  }
  return distance;
}

std::string Quartiles(const std::vector<double>& numbers) {
  std::vector<std::string> texts;
  for (size_t i = 0; i <= 4 && !numbers.empty(); ++i) {
    texts.push_back(StrCat(static_cast<float>(numbers[(numbers.size() - 1) * i / 4])));
  }
  return StrJoin(texts, ", ");
}

class DistributionCheck {
 public:
  DistributionCheck(Comparison& comparison, Verdict& verdict)
      : comparison_(comparison), options_(comparison.options), verdict_(verdict) {
    const double elements = eval::ElementCount(comparison.before.entry()->root()->shape());
    runs_ = static_cast<int>(std::clamp(kWantedNumbers / (1 + elements), 2.0, 256.0));
  }

  absl::Status Run() {
    HLO_RETURN_IF_ERROR(CheckRunnable(comparison_.before, options_));
    HLO_ASSIGN_OR_RETURN(const std::vector<Draws> before, Draw(comparison_.before));
    HLO_ASSIGN_OR_RETURN(const std::vector<Draws> after, Draw(comparison_.after));
    std::vector<double> chance(before.size());
    for (int i = 0; i < kControls; ++i) {
      HLO_ASSIGN_OR_RETURN(const std::vector<Draws> control, Draw(comparison_.before));
      for (size_t a = 0; a < before.size(); ++a) {
        chance[a] = std::max(chance[a], Distance(before[a].numbers, control[a].numbers));
      }
    }
    for (size_t a = 0; a < before.size() && !verdict_.fault; ++a) {
      CompareArray(a, before[a], after[a], chance[a]);
    }
    verdict_.checked.push_back(StrCat("the distribution of the results, over ", runs_, " runs"));
    return absl::OkStatus();
  }

 private:
  static constexpr double kWantedNumbers = 8192;
  static constexpr int kControls = 3;

  absl::StatusOr<std::vector<Draws>> Draw(const Module& module) {
    constexpr int kPositiveSample = 1;  // A range or a deviation may be an input.
    std::vector<Draws> all;
    for (int run = 0; run < runs_; ++run) {
      const Outcome outcome = RunEntry(module, comparison_, kPositiveSample,
                                       {.max_work = 4 * EntryRunBudget(options_) / runs_,
                                        .rng_seed = DeriveSeed(options_.seed, ++seeds_)});
      HLO_RETURN_IF_ERROR(outcome.status);
      const std::vector<Literal> arrays = LiveArrays(outcome.result);
      for (size_t a = 0; a < arrays.size(); ++a) {
        if (run == 0) all.push_back({arrays[a]});
        all[a].varies |= !arrays[a].IsIdentical(all[a].first);
        for (int64_t i = 0; i < arrays[a].shape().element_count(); ++i) {
          const double x = arrays[a].GetDouble(i);
          all[a].numbers.push_back(std::isnan(x) ? std::numeric_limits<double>::infinity() : x);
        }
      }
    }
    for (Draws& draws : all) absl::c_sort(draws.numbers);
    return all;
  }

  void CompareArray(size_t number, const Draws& before, const Draws& after, double chance) {
    const Instruction& root = *comparison_.before.entry()->root();
    if (!before.varies && !after.varies && chance == 0) {
      if (!FindDifference(before.first, after.first, options_)) return;
      verdict_.fault = {root.location(), StrCat("changed the value of '", root.name(), "'")};
      return DescribeValues(before.first, after.first, options_, verdict_.fault->details);
    }
    // A narrow float type has few numbers, and each way of drawing them rounds in its own way.
    const ElementType type = before.first.shape().element_type();
    const double least = 2 / std::sqrt(static_cast<double>(before.numbers.size())) +
                         (IsInexact(type) ? 2 * Epsilon(type) : 0);
    if (Distance(before.numbers, after.numbers) <= 2.5 * chance + least) return;
    verdict_.fault = {
        root.location(),
        StrCat("changed the distribution of '", root.name(), "'"),
        {StrCat("these are the least number, the quartiles and the greatest of array ", number),
         StrCat("before: ", Quartiles(before.numbers)),
         StrCat("after:  ", Quartiles(after.numbers))}};
  }

  Comparison& comparison_;
  const ValidationOptions& options_;
  Verdict& verdict_;
  int runs_;
  uint64_t seeds_ = 0;
};

}  // namespace

bool DrawsRandomNumbers(const Module& module) {
  for (const Computation* computation : ReachableComputations(module.entry())) {
    for (const Instruction* instruction : computation->instructions()) {
      if (IsRandom(*instruction)) return true;
    }
  }
  return false;
}

void CompareDistributions(Comparison& comparison, Verdict& verdict) {
  const absl::Status status = comparison.new_calls.empty()
                                  ? DistributionCheck(comparison, verdict).Run()
                                  : Error("the pass has brought in an unknown custom call");
  if (status.ok()) return;
  verdict.not_checked.push_back(StrCat("the distribution of the results: ", ExcuseFor(status)));
}

}  // namespace hlo::validate
