#include "lib/inspect/gates.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "absl/container/flat_hash_set.h"
#include "lib/inspect/amounts.h"
#include "lib/inspect/traffic.h"
#include "lib/memory/liveness.h"
#include "lib/support/diagnostic.h"
#include "lib/support/printable.h"

namespace hlo {
namespace {

class GateKeeper {
 public:
  GateKeeper(const Module& module, bool needs_peak, const CallFlops& call_flops)
      : module_(module), costs_(module, call_flops), sources_(module) {
    facts_.cost = costs_.total();
    facts_.instructions = static_cast<double>(module.instruction_count());
    if (needs_peak) facts_.peak_bytes = Liveness(module, costs_.devices()).peak_bytes();
  }

  std::vector<Finding> Check(const Gate& gate, size_t index) {
    const Condition& condition = gate.condition;
    const bool forbids = gate.kind == Gate::Kind::kForbid;
    const std::string rule = StrCat('\'', Printable{condition.text}, '\'');
    const auto verdict = [&](const Facts& facts) {
      const std::string numbers = condition.explain(facts);
      return StrCat(forbids ? " is forbidden by " : " fails the requirement ", rule,
                    numbers.empty() ? "" : ": ", numbers);
    };
    if (!condition.reads_site) {
      if (condition.holds(facts_) != forbids) return {};
      return {
          {index, nullptr, StrCat("module ", module_.name(), verdict(facts_), Caveats(condition))}};
    }
    const bool needs_one = !forbids && condition.names_a_kind;
    bool has_one = false;
    bool has_metadata = false;
    std::vector<Finding> findings;
    absl::flat_hash_set<const Instruction*> found;
    ForEachSite(module_, costs_, sources_, SiteFilter::kAll, [&](const Site& site) {
      const Instruction& instruction = site.instruction;
      const Facts facts = {&site, site.cost, facts_.instructions, facts_.peak_bytes};
      const bool holds = condition.holds(facts);
      has_one |= holds;
      has_metadata |= instruction.metadata() != nullptr;
      if (needs_one || holds != forbids || !found.insert(&instruction).second) return;
      findings.push_back(
          {index, &instruction,
           StrCat(OpcodeNameOf(instruction), " '", instruction.name(), "'", verdict(facts)),
           Place(site.provenance)});
    });
    if (condition.reads_metadata && !has_metadata) {
      return {{index, nullptr,
               StrCat(rule, " cannot be checked, as module ", module_.name(), " has no metadata; ",
                      kHowToKeepLines)}};
    }
    if (needs_one && !has_one)
      return {{index, nullptr, "no instruction meets the requirement " + rule}};
    const std::vector<std::vector<int64_t>> positions = RunPositions(module_);
    const auto rank = [&](const Finding& f) {
      const Instruction& at = *f.instruction;
      const bool is_plumbing = MovesNoData(at) || at.Is(Opcode::kBroadcast);
      return std::tuple(is_plumbing, f.place.borrowed, positions[at.parent()->id()][at.id()]);
    };
    std::stable_sort(findings.begin(), findings.end(),
                     [&](const Finding& a, const Finding& b) { return rank(a) < rank(b); });
    return findings;
  }

 private:
  std::string Caveats(const Condition& condition) const {
    const bool is_estimate = condition.reads_peak && !module_.config().is_scheduled;
    return StrCat("; figures are ", InWords(costs_.view()),
                  is_estimate ? ", and the peak is an estimate" : "");
  }

  const Module& module_;
  CostModel costs_;
  SourceMap sources_;
  Facts facts_;
};

void AddFindingsOfGate(const Module& module, absl::Span<const Finding> findings,
                       absl::Status& status) {
  constexpr size_t kMaxShown = 5;
  std::set<std::pair<std::string_view, int32_t>> lines;
  size_t shown = 0;
  for (const auto& [gate, instruction, message, place] : findings) {
    if (shown == kMaxShown) break;
    if (!place.file.empty() && !lines.emplace(place.file, place.line).second) continue;
    ++shown;
    const Location location = instruction != nullptr ? instruction->location() : Location();
    const absl::Status one = ToStatus(module.source(), {{location, message}});
    status = status.ok() ? one : WithLine(status, MessageOf(one));
    if (place.file.empty()) continue;
    status = WithLine(status, SourceNote(*instruction, {place.source(), place.scope, place.phase}));
  }
  if (shown < findings.size())
    status = WithLine(status, StrCat("note: and ", findings.size() - shown, " more"));
}

}  // namespace

std::vector<Finding> CheckGates(const Module& module, const std::vector<Gate>& gates,
                                const CallFlops& call_flops) {
  const bool needs_peak =
      std::ranges::any_of(gates, [](const Gate& gate) { return gate.condition.reads_peak; });
  GateKeeper keeper(module, needs_peak, call_flops);
  std::vector<Finding> findings;
  for (size_t i = 0; i < gates.size(); ++i) {
    for (Finding& finding : keeper.Check(gates[i], i)) findings.push_back(std::move(finding));
  }
  return findings;
}

absl::Status FindingsToStatus(const Module& module, const std::vector<Finding>& findings) {
  absl::Status status;
  for (auto first = findings.begin(); first != findings.end();) {
    const auto end = std::find_if(
        first, findings.end(), [&](const Finding& finding) { return finding.gate != first->gate; });
    AddFindingsOfGate(module, {&*first, static_cast<size_t>(end - first)}, status);
    first = end;
  }
  return status;
}

}  // namespace hlo
