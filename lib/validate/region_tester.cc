#include "lib/validate/region_tester.h"

#include <algorithm>

#include "lib/validate/judge.h"

namespace hlo::validate {

Finding RegionTester::Test(TermId before, TermId after, const std::vector<bool>& is_shared,
                           int least_context) {
  // Agreement on arbitrary inputs is enough. A difference may be one that the real inputs cannot
  // show, so it counts only if it lasts when their producers are taken in.
  Finding finding;
  for (const int context : {0, 1, 3, 8}) {
    if (context < least_context) continue;
    const Region region(graph_, before, after, is_shared, context);
    const auto [it, is_new] = findings_.try_emplace(descriptions_.Of(region.Description()));
    if (is_new) it->second = TestAtAnySize(region);
    finding = it->second;
    if (finding.kind != Finding::Kind::kDifferent) break;
    if (region.is_cut()) return {Finding::Kind::kUnknown};
    if (!region.has_more_context()) break;
  }
  return finding;
}

Finding RegionTester::TestAtAnySize(const Region& region) {
  constexpr double kWorthShrinking = 1 << 18;
  const std::optional<Region> small =
      region.Work() > kWorthShrinking ? region.Shrunk() : std::nullopt;
  if (!small) return TestAsItIs(region);
  Finding shrunk = TestAsItIs(*small);
  if (shrunk.kind == Finding::Kind::kSame) {
    return {Finding::Kind::kSameWhenShrunk, shrunk.needed_noise};
  }
  if (shrunk.kind == Finding::Kind::kDifferent && region.IsSizeBlind()) return shrunk;
  Finding whole = TestAsItIs(region);
  // A rewrite that holds only at the full size would differ on ordinary inputs too.
  return whole.kind == Finding::Kind::kUnknown && shrunk.agreed_on_ordinary ? shrunk : whole;
}

Finding RegionTester::TestAsItIs(const Region& region) {
  const int64_t max_work = options_.max_work / 128;
  // A tenth of the budget is kept for the many regions that cost next to nothing.
  const bool is_cheap = region.Work() < 1 << 18;
  if (region.Work() > static_cast<double>(max_work) ||
      work_left_ < (is_cheap ? 0 : options_.max_work / 40)) {
    return {Finding::Kind::kUnknown};
  }
  bool needed_noise = false;
  for (int number = 0, samples = 1; number < samples; ++number) {
    const Sample sample(options_, number);
    const auto run = [&](Region::Side side, int noise_round) {
      Outcome outcome = region.Run(side, options_, sample, {2 * max_work, noise_round});
      work_left_ -= outcome.work;
      return outcome;
    };
    const Outcome before = run(Region::Side::kBefore, 0);
    if (!before.status.ok()) return {Finding::Kind::kUnknown};
    const Outcome after = run(Region::Side::kAfter, 0);
    if (!after.status.ok() || !Compatible(before.result.shape(), after.result.shape())) {
      return {Finding::Kind::kUnknown};
    }
    if (number == 0) samples = Sample::CountFor(options_, before.work + after.work);
    const Judgement judgement = Judge(before, after, options_,
                                      [&](int round) { return run(Region::Side::kBefore, round); });
    if (judgement.kind == Judgement::Kind::kUndecided) return {Finding::Kind::kUnknown};
    needed_noise |= judgement.kind == Judgement::Kind::kRounding;
    if (judgement.kind != Judgement::Kind::kDifferent) continue;
    Finding finding = {.kind = Finding::Kind::kDifferent,
                       .agreed_on_ordinary = sample.is_extreme(),
                       .details = region.DescribeInputs(sample)};
    finding.details.insert(finding.details.begin(),
                           StrCat("in the changed region alone, on ", sample.description(),
                                  ", from --seed=", options_.seed));
    DescribeValues(before.result, after.result, options_, finding.details);
    return finding;
  }
  return {Finding::Kind::kSame, needed_noise};
}

}  // namespace hlo::validate
