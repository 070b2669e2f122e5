#include "lib/validate/region_tester.h"

#include <algorithm>
#include <utility>

#include "lib/validate/judge.h"
#include "lib/validate/latitude.h"
#include "lib/validate/tolerance.h"

namespace hlo::validate {
namespace {

using Step = Region::Step;
using Side = Region::Side;

constexpr std::string_view kCostExcuse = "too large for --max-work or --max-memory";
constexpr double kCheapRegion = 1 << 18;

// Whether HLO fixes every bit of what the two sides do not share.
bool HasOneRounding(const Region& region) {
  return !region.Has([](const Step& step) {
    return !step.is_shared && (step.IsStandIn() || (step.kind == Term::Kind::kOperation &&
                                                    RoundsFreely(*step.instruction)));
  });
}

bool CannotBeProbed(const Step& step) {
  return step.has_run_time_size || step.shape.element_count() == INT64_MAX ||
         (step.kind == Term::Kind::kOperation && IsFactorization(*step.instruction));
}

}  // namespace

Finding RegionTester::Test(TermId before, TermId after, const std::vector<bool>& is_shared,
                           Contexts contexts) {
  // Agreement on arbitrary inputs is enough. A difference may be one that the real inputs cannot
  // show, so it counts only if it lasts when their producers are taken in.
  Finding finding;
  for (const int context : {Region::kBare, 0, 1, 3, 8}) {
    if (context < contexts.least || context > contexts.most) continue;
    const Region region(graph_, before, after, is_shared, context);
    const auto [it, is_new] = findings_.try_emplace(descriptions_.Of(region.Description()));
    if (is_new) it->second = TestAtAnySize(region);
    const bool has_lasted = context > 1 && finding.kind == Finding::Kind::kDifferent;
    if (has_lasted && (it->second.excuse == kCostExcuse || region.is_cut()) &&
        !it->second.is_same())
      break;
    finding = it->second;
    if (finding.is_same()) break;
    if (const std::string_view doubt = DoubtAbout(region); !doubt.empty())
      return Finding::Unknown(doubt);
    if (finding.kind != Finding::Kind::kDifferent || !region.has_more_context()) break;
  }
  return finding;
}

std::string_view RegionTester::DoubtAbout(const Region& region) {
  const auto is_new_call = [&](const Step& step) {
    return step.kind == Term::Kind::kOperation && comparison_.IsNewCall(*step.instruction);
  };
  const auto is_lost_call = [&](const Step& step) {
    return step.kind == Term::Kind::kOperation && comparison_.IsLostCall(*step.instruction);
  };
  const auto is_new_work = [](const Step& step) {
    return step.kind == Term::Kind::kOperation && !step.is_shared;
  };
  // A pass may expand a call that it knows. One that only drops the call is at fault.
  if (region.Has(is_new_call) ||
      (region.Has(is_lost_call) && region.Needs(Side::kAfter, is_new_work))) {
    return kUnknownCallExcuse;
  }
  const auto is_cut_loop = [](const Step& step) { return step.IsCutLoop() && !step.is_shared; };
  if (region.Needs(Side::kBefore, is_cut_loop) != region.Needs(Side::kAfter, is_cut_loop)) {
    return "depending on all rounds of a loop";
  }
  return region.is_cut() ? "of too many instructions" : "";
}

Finding RegionTester::TestAtAnySize(const Region& region) {
  const int64_t max_work = options_.max_work / 64;
  const bool is_cheap = region.Work() <= kCheapRegion;
  std::optional<Finding> shrunk;
  if (const std::optional<Region> small = is_cheap ? std::nullopt : region.Shrunk()) {
    shrunk = TestAsItIs(*small, Region::kAllElements, max_work);
    if (shrunk->is_same()) shrunk->kind = Finding::Kind::kSameWhenShrunk;
    if (shrunk->kind != Finding::Kind::kUnknown && region.IsSizeBlind()) return *shrunk;
  }
  // An eighth of the budget goes into seeing all elements of the regions that allow it.
  const bool is_seen_in_full = is_cheap || (!shrunk && work_left_ > options_.max_work / 8 * 7);
  Finding finding = Finding::Unknown(kCostExcuse);
  if (is_seen_in_full) finding = TestAsItIs(region, Region::kAllElements, max_work);
  if (finding.excuse == kCostExcuse && !region.Has(CannotBeProbed))
    finding = TestChosenElements(region);
  if (finding.kind == Finding::Kind::kUnknown && !is_seen_in_full) {
    finding = TestAsItIs(region, Region::kAllElements, max_work);
  }
  // A rewrite that holds only at the full size would differ on ordinary inputs too.
  const bool shrunk_counts = shrunk && (shrunk->is_same() || shrunk->agreed_on_ordinary);
  return shrunk_counts && (finding.kind == Finding::Kind::kUnknown ||
                           (finding.is_same() && !shrunk->is_same()))
             ? *shrunk
             : finding;
}

// As many as are cheap, or else a few at any price within the budget.
Finding RegionTester::TestChosenElements(const Region& region) {
  Finding finding;
  for (const auto& [probes, share] :
       {std::pair(512, 4096), std::pair(32, 2048), std::pair(4, 64), std::pair(1, 32)}) {
    finding = TestAsItIs(region, probes, options_.max_work / share);
    if (finding.excuse != kCostExcuse) break;
  }
  if (finding.is_same()) finding.kind = Finding::Kind::kSameWhereProbed;
  return finding;
}

Finding RegionTester::TestAsItIs(const Region& region, int64_t probes, int64_t max_work) {
  if (work_left_ < 0) max_work = std::min(max_work, options_.max_work / 1024);
  const bool is_too_large =
      probes == Region::kAllElements && 2 * region.Work() > static_cast<double>(max_work);
  if (is_too_large) return Finding::Unknown(kCostExcuse);
  const bool must_be_exact = comparison_.keeps == Keeps::kValue && !options_.rtol &&
                             !options_.atol && HasOneRounding(region);
  const std::vector<int64_t> landmarks = region.Landmarks();
  Finding same = Finding::Unknown("whose result HLO leaves open");
  int usual_samples = 1;
  for (int number = 0; number < usual_samples * (landmarks.empty() ? 1 : 2); ++number) {
    const Sample sample = number < usual_samples ? Sample(options_, number)
                                                 : Sample::Near(landmarks, options_, number);
    const auto run = [&](Side side, int noise_round) {
      Outcome outcome = region.Run(side, probes, comparison_, sample, {max_work, noise_round});
      work_left_ -= outcome.work;
      return outcome;
    };
    const Outcome before = run(Side::kBefore, 0);
    // Inputs that the region does not expect may make a loop endless.
    if (!before.status.ok() && number > 0) continue;
    const Outcome after = before.status.ok() ? run(Side::kAfter, 0) : before;
    if (absl::IsResourceExhausted(after.status)) return Finding::Unknown(kCostExcuse);
    if (!after.status.ok() || !Compatible(before.result.shape(), after.result.shape())) {
      return Finding::Unknown(kUnfitExcuse);
    }
    if (number == 0) {
      usual_samples = Sample::CountFor(options_, before.work + after.work);
      // Infinities and NaNs tell nothing about a very long sum.
      const bool is_long = probes != Region::kAllElements && before.work > options_.max_work / 256;
      if (is_long) usual_samples = std::min(usual_samples, 3);
    }

    const bool is_inexact =
        must_be_exact && DifferByRounding(before.result, after.result, options_);
    const Judgement::Kind kind =
        is_inexact ? Judgement::Kind::kDifferent : Judge(before, after, options_, [&](int round) {
                                                     return run(Side::kBefore, round);
                                                   }).kind;
    if (kind == Judgement::Kind::kUndecided) return Finding::Unknown(kCostExcuse);
    if (kind <= Judgement::Kind::kRounding) {
      same = {.needed_noise = same.needed_noise || kind == Judgement::Kind::kRounding};
    }
    if (kind != Judgement::Kind::kDifferent) continue;
    Finding finding = {.kind = Finding::Kind::kDifferent,
                       .agreed_on_ordinary = sample.is_extreme(),
                       .details = region.DescribeRun(probes, sample)};
    DescribeValues(before.result, after.result,
                   is_inexact ? ValidationOptions{.rtol = 0, .atol = 0} : options_,
                   finding.details);
    if (is_inexact) finding.details.emplace_back("the pass declares that it keeps values exactly");
    return finding;
  }
  return same;
}

}  // namespace hlo::validate
