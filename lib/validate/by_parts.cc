// Sweeps the new module's terms from operands to users, and finds the old term that each equals.
// Most are one and the same. Where an instruction has kept its name but not its term, a region is
// tested, and from then on the old term stands for the new one. So regions stay small, and rounding
// in one never reaches the next.

#include "lib/validate/by_parts.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "lib/validate/region_tester.h"
#include "lib/validate/stand_ins.h"
#include "lib/validate/terms.h"
#include "lib/validate/values.h"

namespace hlo::validate {
namespace {

class Sweep {
 public:
  Sweep(const ValidationOptions& options, Verdict& verdict)
      : verdict_(verdict), tester_(graph_, options) {}

  absl::Status Run(const Module& before, const Module& after) {
    HLO_ASSIGN_OR_RETURN(const ModuleTerms old_terms, graph_.Add(before));
    old_count_ = graph_.size();
    HLO_ASSIGN_OR_RETURN(const ModuleTerms new_terms, graph_.Add(after));
    // The first iteration does not stand for a loop that a pass has folded or unrolled.
    trusts_differences_ = old_terms.loops == new_terms.loops;
    is_shared_.resize(old_count_);

    const std::vector<TermId> twins = FindTwins(old_terms, new_terms);
    const std::vector<bool> is_live = FindLive(new_terms);
    equals_.resize(is_live.size());
    for (TermId id = 0; id < is_live.size() && !verdict_.fault; ++id) {
      if (is_live[id]) Visit(id, twins[id]);
    }
    if (verdict_.fault) return absl::OkStatus();
    Conclude(old_terms.result, Resolve(equals_[new_terms.result]));
    for (const TermId effect : new_terms.effects) {
      if (equals_[effect] >= old_count_) unknown_.push_back(graph_[effect].instruction);
    }
    Report(new_terms.loops > 0);
    return absl::OkStatus();
  }

 private:
  using Pair = std::pair<TermId, TermId>;  // Old, new.

  static constexpr TermId kNoTwin = UINT32_MAX;

  // For each new term, the old one of the instruction with the same name.
  std::vector<TermId> FindTwins(const ModuleTerms& old_terms, const ModuleTerms& new_terms) const {
    const absl::flat_hash_map<uint64_t, TermId> by_path(old_terms.by_path.begin(),
                                                        old_terms.by_path.end());
    std::vector<TermId> twins(graph_.size(), kNoTwin);
    for (const auto& [path, id] : new_terms.by_path) {
      const auto found = by_path.find(path);
      if (found != by_path.end() && Compatible(graph_[found->second].shape, graph_[id].shape)) {
        twins[id] = found->second;
      }
    }
    return twins;
  }

  std::vector<bool> FindLive(const ModuleTerms& terms) const {
    std::vector<bool> is_live(graph_.size());
    is_live[terms.result] = true;
    for (const TermId effect : terms.effects) is_live[effect] = true;
    for (TermId id = graph_.size(); id-- > 0;) {
      if (!is_live[id]) continue;
      for (const TermId operand : graph_[id].operands) is_live[operand] = true;
    }
    return is_live;
  }

  TermId Resolve(TermId id) const {
    const auto found = replaced_.find(id);
    return found != replaced_.end() ? found->second : id;
  }

  void Visit(TermId id, TermId twin) {
    TermList operands = graph_[id].operands;
    for (TermId& operand : operands) operand = Resolve(equals_[operand]);
    TermId term = Resolve(graph_.WithOperands(id, std::move(operands)));
    if (term >= old_count_ && twin != kNoTwin) {
      MatchTwins(twin, term);
      term = twin;
    }
    equals_[id] = term;
    if (term < old_count_) is_shared_[term] = true;
  }

  // Tries the operands first, since the operation itself may be far more costly than what changed.
  void MatchTwins(TermId before, TermId after) {
    const Term& old_term = graph_[before];
    const Term& new_term = graph_[after];
    if (old_term.label != new_term.label || old_term.operands.size() != new_term.operands.size()) {
      return Conclude(before, after);
    }
    std::vector<Pair> pairs;
    TermList operands = new_term.operands;
    if (old_term.kind == Term::Kind::kOperation && IsCommutative(old_term.instruction->opcode()) &&
        (operands[0] == old_term.operands[1] || operands[1] == old_term.operands[0])) {
      std::swap(operands[0], operands[1]);
    }
    for (size_t i = 0; i < operands.size(); ++i) AddPairs(old_term.operands[i], operands[i], pairs);

    std::vector<Finding> findings;
    findings.reserve(pairs.size());
    for (const auto& [x, y] : pairs) findings.push_back(Test(x, y));
    const auto wrong = absl::c_find_if(
        findings, [](const Finding& f) { return f.kind == Finding::Kind::kDifferent; });
    if (wrong != findings.end()) {
      return WeighWrongOperand({before, after}, pairs[wrong - findings.begin()], *wrong,
                               /*is_alone=*/pairs.size() == 1);
    }
    if (absl::c_any_of(pairs, [&](auto p) { return !AreComparable(p.first, p.second); })) {
      return Conclude(before, after);
    }
    for (size_t i = 0; i < pairs.size(); ++i) Record(pairs[i].first, pairs[i].second, findings[i]);
  }

  // The operation may hide the difference, as a dynamic-slice hides a start that is out of range,
  // or another operand may make up for it. So it is run too, unless a run would ignore its callees.
  void WeighWrongOperand(Pair user, Pair operand, const Finding& wrong, bool is_alone) {
    const Term& term = graph_[user.first];
    const Opcode opcode = term.instruction->opcode();
    const bool is_stand_in = term.kind == Term::Kind::kOperation && NeedsStandIn(*term.instruction);
    // Unrelated inputs could hide it too, as they make every test for equality false.
    const Finding whole = is_stand_in ? wrong : Test(user.first, user.second, /*least_context=*/3);
    if (whole.kind != Finding::Kind::kDifferent) {
      const bool hides_nothing = opcode == Opcode::kDot || opcode == Opcode::kConvolution;
      const bool is_weak =
          whole.kind == Finding::Kind::kUnknown ? hides_nothing : whole.needed_noise;
      if (is_alone && is_weak) return Record(operand.first, operand.second, wrong);
      return Record(user.first, user.second, whole);
    }
    // If the old operand is still there, it is the user that has changed.
    const bool is_there =
        is_shared_[operand.first] || graph_[operand.first].kind == Term::Kind::kInput;
    if (is_there) return Record(user.first, user.second, whole);
    Record(operand.first, operand.second, wrong);
  }

  bool AreComparable(TermId before, TermId after) const {
    return Compatible(graph_[before].shape, graph_[after].shape);
  }

  // The terms that differ, with tuples taken apart.
  void AddPairs(TermId before, TermId after, std::vector<Pair>& pairs) const {
    if (before == Resolve(after)) return;
    if (graph_[before].kind != Term::Kind::kTuple || graph_[before].label != graph_[after].label) {
      pairs.emplace_back(before, after);
      return;
    }
    for (size_t i = 0; i < graph_[before].operands.size(); ++i) {
      AddPairs(graph_[before].operands[i], graph_[after].operands[i], pairs);
    }
  }

  Finding Test(TermId before, TermId after, int least_context = 0) {
    if (!AreComparable(before, after)) return {Finding::Kind::kUnknown};
    return tester_.Test(before, after, is_shared_, least_context);
  }

  // For terms that must be equal.
  void Conclude(TermId before, TermId after) {
    std::vector<Pair> pairs;
    AddPairs(before, after, pairs);
    for (const auto& [x, y] : pairs) {
      if (!verdict_.fault) Record(x, y, Test(x, y));
    }
  }

  // Unless there is a fault, the terms count as equal from here on, so that the rest is checked.
  void Record(TermId before, TermId after, const Finding& finding) {
    if (!recorded_.insert({before, after}).second) return;
    const Instruction& instruction = *graph_[before].instruction;
    if (finding.kind == Finding::Kind::kDifferent && trusts_differences_) {
      verdict_.fault = {instruction.location(),
                        StrCat("changed the value of '", instruction.name(), "'"), finding.details};
    } else if (finding.kind >= Finding::Kind::kUnknown) {
      unknown_.push_back(&instruction);
    } else {
      ++same_;
      shrunk_ += finding.kind == Finding::Kind::kSameWhenShrunk;
    }
    if (after >= old_count_) replaced_[after] = before;
    is_shared_[before] = true;
  }

  void Report(bool has_loops) {
    constexpr size_t kNamedRegions = 3;
    if (same_ > 0 || unknown_.empty()) {
      verdict_.values_checked = true;
      std::string line = same_ > 0 ? Counted(same_, "changed region")
                                   : "that the expressions of the results are the same";
      if (shrunk_ > 0) line += StrCat(", ", shrunk_, " on smaller arrays");
      if (has_loops) line += ", with loops cut to one iteration";
      verdict_.checked.push_back(std::move(line));
    }
    if (unknown_.empty()) return;
    Output out;
    out << Counted(unknown_.size(), "changed region")
        << " too large for the budgets, or unfit to run alone, at ";
    unknown_.erase(std::unique(unknown_.begin(), unknown_.end()), unknown_.end());
    PrintJoined(absl::MakeSpan(unknown_).subspan(0, kNamedRegions), ", ", out,
                [&](const Instruction* at) { out << '\'' << at->name() << '\''; });
    if (unknown_.size() > kNamedRegions) out << ", ...";
    verdict_.not_checked.push_back(out.Take());
  }

  Verdict& verdict_;
  TermGraph graph_;
  RegionTester tester_;
  TermId old_count_ = 0;  // The terms below this are the old module's.
  bool trusts_differences_ = true;
  std::vector<TermId> equals_;  // By new term.
  absl::flat_hash_map<TermId, TermId> replaced_;
  absl::flat_hash_set<Pair> recorded_;
  std::vector<bool> is_shared_;
  int64_t same_ = 0;
  int64_t shrunk_ = 0;
  std::vector<const Instruction*> unknown_;
};

}  // namespace

void CompareByParts(const Module& before, const Module& after, const ValidationOptions& options,
                    Verdict& verdict) {
  const absl::Status status = Sweep(options, verdict).Run(before, after);
  if (!status.ok()) verdict.not_checked.push_back(StrCat("the changed parts: ", MessageOf(status)));
}

}  // namespace hlo::validate
