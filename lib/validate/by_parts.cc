#include "lib/validate/by_parts.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "lib/validate/module_terms.h"
#include "lib/validate/sweep.h"
#include "lib/validate/values.h"

namespace hlo::validate {
namespace {

std::string DescribeChecks(const SweepResult& result, const LoopPlan& loops) {
  std::string line =
      result.same > 0 ? Counted(result.same, "changed region") : std::string(kSameExpressions);
  if (result.shrunk > 0) line += StrCat(", ", result.shrunk, " on smaller arrays");
  if (result.probed > 0) line += StrCat(", ", result.probed, " at chosen elements");
  if (loops.Uses(LoopMode::kFirstRounds)) line += ", with rebuilt loops cut to their first rounds";
  return line;
}

std::string DescribeGap(std::string_view excuse, std::vector<const Instruction*> places) {
  constexpr size_t kNamedRegions = 3;
  Output out;
  out << Counted(places.size(), "changed region") << ' ' << excuse << ", at ";
  places.erase(std::unique(places.begin(), places.end()), places.end());
  PrintJoined(absl::MakeSpan(places).subspan(0, kNamedRegions), ", ", out,
              [&](const Instruction* at) { out << '\'' << at->name() << '\''; });
  if (places.size() > kNamedRegions) out << ", ...";
  return out.Take();
}

}  // namespace

bool HaveSameTerms(Comparison& comparison) {
  const LoopPlan loops(comparison);
  TermGraph graph(comparison.signatures);
  const absl::StatusOr<ModuleTerms> before = AddTerms(comparison.before, loops, graph);
  const TermId old_count = graph.size();
  const absl::StatusOr<ModuleTerms> after = AddTerms(comparison.after, loops, graph);
  return before.ok() && after.ok() && before->result == after->result &&
         absl::c_all_of(after->effects, [&](TermId effect) { return effect < old_count; });
}

std::vector<std::string> CompareByParts(Comparison& comparison, Verdict& verdict) {
  LoopPlan loops(comparison);
  absl::StatusOr<SweepResult> result = Sweep(comparison, loops);
  std::vector<std::string> gaps;
  // A difference on a state that no loop reaches is no fault, so one must show on a real state.
  if (result.ok() && result->fault && loops.Uses(LoopMode::kAnyState)) {
    const bool is_related = comparison.kinship == Kinship::kVersions;
    // A pass that has found an element to be invariant has relied on the first state.
    if (is_related && !loops.has_new_invariants()) {
      gaps.push_back(
          StrCat("the later rounds of a loop: on some states, which it may never reach, the pass ",
                 result->fault->deed));
    }
    loops.ReplaceAnyState(is_related ? LoopMode::kFirstRounds : LoopMode::kRun);
    result = Sweep(comparison, loops);
  }
  if (!result.ok()) return {StrCat("the changed parts: ", MessageOf(result.status()))};
  verdict.fault = std::move(result->fault);
  if (result->same > 0 || result->unknown.empty())
    verdict.checked.push_back(DescribeChecks(*result, loops));
  for (const auto& [excuse, places] : result->unknown) gaps.push_back(DescribeGap(excuse, places));
  return gaps;
}

}  // namespace hlo::validate
