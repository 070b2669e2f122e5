// Sweeps the new module's terms from operands to users, and finds the old term that each equals.
// Most are one and the same. Where an instruction has kept its name but not its term, a region is
// tested, and from then on the old term stands for the new one. So regions stay small, and rounding
// in one never reaches the next.

#include "lib/validate/sweep.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "lib/validate/module_terms.h"
#include "lib/validate/region_tester.h"

namespace hlo::validate {
namespace {

class Sweeper {
 public:
  explicit Sweeper(Comparison& comparison)
      : comparison_(comparison), graph_(comparison.signatures), tester_(graph_, comparison) {}

  absl::StatusOr<SweepResult> Run(const LoopPlan& loops) {
    HLO_ASSIGN_OR_RETURN(const ModuleTerms old_terms, AddTerms(comparison_.before, loops, graph_));
    old_count_ = graph_.size();
    HLO_ASSIGN_OR_RETURN(const ModuleTerms new_terms, AddTerms(comparison_.after, loops, graph_));
    is_shared_.resize(old_count_);

    const Twins twins = FindTwins(old_terms.by_name, new_terms.by_name);
    const Twins heirs = FindTwins(old_terms.by_place, new_terms.by_place);
    const std::vector<bool> is_live = FindLive(new_terms);
    equals_.resize(is_live.size());
    for (TermId id = 0; id < is_live.size() && !result_.fault; ++id) {
      if (is_live[id]) Visit(id, twins[id], heirs[id]);
    }
    if (!result_.fault) Conclude(old_terms.result, Resolve(equals_[new_terms.result]));
    for (const TermId effect : new_terms.effects) {
      if (equals_[effect] < old_count_) continue;
      const Instruction* instruction = graph_[effect].instruction;
      const bool is_call = comparison_.IsNewCall(*instruction);
      result_.unknown[is_call ? kUnknownCallExcuse : "with a side effect that has moved"].push_back(
          instruction);
    }
    return std::move(result_);
  }

 private:
  using Pair = std::pair<TermId, TermId>;  // Old, new.

  // By new term. It has several if a pass has made several instructions alike.
  using Twins = std::vector<absl::InlinedVector<TermId, 1>>;

  static constexpr int kMostCongruentLevels = 16;

  // For each new term that is the last with its key, the last old one with that key.
  Twins FindTwins(const ModuleTerms::Index& old_terms, const ModuleTerms::Index& new_terms) const {
    absl::flat_hash_map<uint64_t, TermId> by_key(old_terms.rbegin(), old_terms.rend());
    Twins twins(graph_.size());
    for (size_t i = new_terms.size(); i-- > 0;) {
      const auto [key, id] = new_terms[i];
      const auto found = by_key.extract(key);
      const bool is_new = found && (twins[id].empty() || twins[id].back() != found.mapped());
      if (is_new && AreComparable(found.mapped(), id)) twins[id].push_back(found.mapped());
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

  // A twin has kept its name, and so must keep its value. What was made last for an instruction
  // only probably has that instruction's value.
  void Visit(TermId id, absl::Span<const TermId> twins, absl::Span<const TermId> heirs) {
    TermList operands = graph_[id].operands;
    for (TermId& operand : operands) operand = Resolve(equals_[operand]);
    TermId term = Resolve(graph_.WithOperands(id, std::move(operands)));
    if (term >= old_count_ && !twins.empty() && comparison_.kinship == Kinship::kVersions) {
      MatchTwins(twins.back(), term);
      term = twins.back();
    }
    if (result_.fault) return;
    for (const TermId counterpart : twins.empty() ? heirs : twins) {
      if (!AreOne(counterpart, term) && Guess(counterpart, term) && term >= old_count_)
        term = counterpart;
    }
    equals_[id] = term;
    if (term < old_count_) is_shared_[term] = is_shared_[graph_.Canonical(term)] = true;
  }

  bool AreOne(TermId before, TermId after) const {
    return graph_.Canonical(before) == graph_.Canonical(Resolve(after));
  }

  bool Guess(TermId before, TermId after) {
    Finding finding;
    if (!AreCongruent(before, after, kMostCongruentLevels - 1)) {
      if (graph_[before].IsStandIn()) return false;
      finding = tester_.Test(before, after, is_shared_, {.most = Region::kBare});
    }
    if (finding.is_same()) Record(before, after, finding);
    return finding.is_same();
  }

  // Tries the operands first, since the operation itself may be far more costly than what changed.
  void MatchTwins(TermId before, TermId after) {
    const Term& old_term = graph_[before];
    const Term& new_term = graph_[after];
    if (!DoTheSame(before, after)) return Conclude(before, after);
    std::vector<Pair> pairs;
    TermList operands = new_term.operands;
    if (old_term.kind == Term::Kind::kOperation && IsCommutative(old_term.instruction->opcode()) &&
        (AreOne(old_term.operands[1], operands[0]) || AreOne(old_term.operands[0], operands[1]))) {
      std::swap(operands[0], operands[1]);
    }
    for (size_t i = 0; i < operands.size(); ++i) AddPairs(old_term.operands[i], operands[i], pairs);
    if (absl::c_any_of(pairs, [&](auto p) { return !AreComparable(p.first, p.second); })) {
      return Conclude(before, after);
    }

    std::vector<Finding> findings;
    findings.reserve(pairs.size());
    for (const auto& [x, y] : pairs) {
      findings.push_back(Test(x, y));
      if (findings.back().kind != Finding::Kind::kDifferent) continue;
      return WeighWrongOperand({before, after}, {x, y}, findings.back(),
                               /*is_alone=*/pairs.size() == 1);
    }
    for (size_t i = 0; i < pairs.size(); ++i) Record(pairs[i].first, pairs[i].second, findings[i]);
  }

  // The operation may hide the difference, as a dynamic-slice hides a start that is out of range,
  // or another operand may make up for it. So it is run too, unless a run would ignore its callees.
  void WeighWrongOperand(Pair user, Pair operand, const Finding& wrong, bool is_alone) {
    const Term& term = graph_[user.first];
    // Unrelated inputs could hide it too, as they make every test for equality false.
    const Finding whole =
        term.IsStandIn() ? wrong : Test(user.first, user.second, /*least_context=*/3);
    if (whole.kind != Finding::Kind::kDifferent) {
      const bool hides_nothing = term.Is(Opcode::kDot) || term.Is(Opcode::kConvolution) ||
                                 term.Is(Opcode::kAdd) || term.Is(Opcode::kReshape);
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

  bool DoTheSame(TermId before, TermId after) const {
    return graph_[before].label == graph_[after].label &&
           graph_[before].operands.size() == graph_[after].operands.size();
  }

  // The terms that differ, with tuples taken apart.
  void AddPairs(TermId before, TermId after, std::vector<Pair>& pairs) const {
    if (AreOne(before, after)) return;
    if (graph_[before].kind != Term::Kind::kTuple || graph_[before].label != graph_[after].label) {
      pairs.emplace_back(before, after);
      return;
    }
    for (size_t i = 0; i < graph_[before].operands.size(); ++i) {
      AddPairs(graph_[before].operands[i], graph_[after].operands[i], pairs);
    }
  }

  Finding Test(TermId before, TermId after, int least_context = Region::kBare) {
    if (!AreComparable(before, after)) return Finding::Unknown(kUnfitExcuse);
    Finding finding = tester_.Test(before, after, is_shared_, {.least = least_context});
    return !finding.is_same() && AreCongruent(before, after, 0) ? Finding() : finding;
  }

  // Whether they do the same to equal operands. That takes no run of the operation itself.
  bool AreCongruent(TermId before, TermId after, int level) {
    if (level == kMostCongruentLevels || !DoTheSame(before, after)) return false;
    if (const auto known = congruent_.find(Pair(before, after)); known != congruent_.end()) {
      return known->second;
    }
    std::vector<Pair> pairs;
    for (size_t i = 0; i < graph_[before].operands.size(); ++i) {
      AddPairs(graph_[before].operands[i], graph_[after].operands[i], pairs);
    }
    const bool are_congruent = absl::c_all_of(pairs, [&](Pair p) {
      return AreCongruent(p.first, p.second, level + 1) ||
             (AreComparable(p.first, p.second) &&
              tester_.Test(p.first, p.second, is_shared_, {}).is_same());
    });
    // With few levels left, a "no" is no answer for later.
    if (are_congruent || level < kMostCongruentLevels - 1)
      congruent_[{before, after}] = are_congruent;
    return are_congruent;
  }

  // For terms that must be equal.
  void Conclude(TermId before, TermId after) {
    std::vector<Pair> pairs;
    AddPairs(before, after, pairs);
    for (const auto& [x, y] : pairs) {
      if (!result_.fault) Record(x, y, Test(x, y));
    }
  }

  // Unless there is a fault, the terms count as equal from here on, so that the rest is checked.
  void Record(TermId before, TermId after, const Finding& finding) {
    if (!recorded_.insert({before, after}).second) return;
    const Instruction& instruction = *graph_[before].instruction;
    if (finding.kind == Finding::Kind::kDifferent) {
      result_.fault = {instruction.location(),
                       StrCat("changed the value of '", instruction.name(), "'"), finding.details};
    } else if (finding.kind == Finding::Kind::kUnknown) {
      result_.unknown[finding.excuse].push_back(&instruction);
    } else {
      ++result_.same;
      result_.shrunk += finding.kind == Finding::Kind::kSameWhenShrunk;
      result_.probed += finding.kind == Finding::Kind::kSameWhereProbed;
    }
    if (after >= old_count_) replaced_[after] = before;
    if (after < old_count_ && finding.is_same()) graph_.Merge(before, after);
    is_shared_[before] = is_shared_[graph_.Canonical(before)] = true;
  }

  Comparison& comparison_;
  TermGraph graph_;
  RegionTester tester_;
  SweepResult result_;
  TermId old_count_ = 0;        // The terms below this are the old module's.
  std::vector<TermId> equals_;  // By new term.
  absl::flat_hash_map<TermId, TermId> replaced_;
  absl::flat_hash_set<Pair> recorded_;
  absl::flat_hash_map<Pair, bool> congruent_;
  std::vector<bool> is_shared_;
};

}  // namespace

absl::StatusOr<SweepResult> Sweep(Comparison& comparison, const LoopPlan& loops) {
  return Sweeper(comparison).Run(loops);
}

}  // namespace hlo::validate
