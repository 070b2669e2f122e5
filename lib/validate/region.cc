// Finds the steps of a region. region_runs.cc runs them, and region_shrinking.cc makes them small.

#include "lib/validate/region.h"

#include <algorithm>
#include <deque>
#include <limits>
#include <map>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"
#include "lib/eval/budget.h"

namespace hlo::validate {
namespace {

constexpr size_t kMostRegionSteps = 512;

// No rewrite can know anything about the value of a stand-in or a loop, and none does about a
// product's, except that it equals another one, is zero because it sums nothing, or is a constant.
bool IsOpaqueTerm(const Term& term) {
  if (term.IsStandIn() || term.IsCutLoop() || term.Is(Opcode::kWhile)) return true;
  const auto is_empty = [](const Instruction* x) { return x->shape().element_count() == 0; };
  return (term.Is(Opcode::kDot) || term.Is(Opcode::kConvolution)) && !term.reads_no_input &&
         absl::c_none_of(term.instruction->operands(), is_empty);
}

// These cost no more than an input in their place, or have a size that an input would lack.
bool IsFreeContext(const Term& term) {
  return term.kind == Term::Kind::kTuple || term.Is(Opcode::kConstant) || term.Is(Opcode::kIota) ||
         term.Is(Opcode::kBroadcast) || term.has_run_time_size;
}

// The terms of a region, and for each whether it is computed or an input.
struct Selection {
  std::map<TermId, bool> is_computed;
  bool is_cut = false;
  bool has_more_context = false;
};

class Selector {
 public:
  Selector(const TermGraph& graph, const std::vector<bool>& is_shared, int context)
      : graph_(graph), is_shared_(is_shared), context_(context) {}

  Selection Select(TermId before, TermId after) {
    Selection selection = Walk(before, after);
    FindLookalikes(selection);
    for (const auto& [id, is_computed] : selection.is_computed) {
      if (!is_computed) FindConnection(id, selection, kMostConnectingLevels);
    }
    if (related_.empty()) return selection;
    if (context_ != Region::kBare) return Walk(before, after);
    selection.has_more_context = true;
    return selection;
  }

  bool IsShared(TermId id) const { return id < is_shared_.size() && is_shared_[id]; }

 private:
  // A loop of the region may compute for itself whatever reads no input.
  bool IsRelated(TermId id) const {
    return related_.contains(id) || (has_loop_ && graph_[id].reads_no_input);
  }

  // Breadth first, with the terms that have used up the least context ahead of the others.
  Selection Walk(TermId before, TermId after) const {
    Selection selection;
    std::deque<std::pair<TermId, int>> pending = {{before, 0}, {after, 0}};
    while (!pending.empty()) {
      const auto [id, depth] = pending.front();
      pending.pop_front();
      if (!selection.is_computed.try_emplace(id, false).second) continue;
      const Term& term = graph_[id];
      if (term.kind == Term::Kind::kInput || term.kind == Term::Kind::kLoop) continue;
      if (IsShared(id) && IsOpaqueTerm(term) && !IsRelated(id)) continue;
      const bool costs_context = IsShared(id) && !IsFreeContext(term) && !IsRelated(id);
      if (costs_context && depth >= context_) {
        selection.has_more_context = true;
      } else if (selection.is_computed.size() > kMostRegionSteps) {
        selection.is_cut = true;
      } else {
        selection.is_computed[id] = true;
        for (const TermId operand : term.value_operands()) {
          pending.emplace(costs_context ? pending.end() : pending.begin(),
                          graph_.Canonical(operand), depth + costs_context);
        }
      }
    }
    return selection;
  }

  // The opaque inputs that a rewrite may have used in the place of an opaque term that it removed:
  // those that do the same, or read the same.
  void FindLookalikes(const Selection& selection) {
    std::set<uint32_t> labels;
    std::set<TermId> operands;
    for (const auto& [id, is_computed] : selection.is_computed) {
      if (!is_computed || !IsOpaqueTerm(graph_[id])) continue;
      has_loop_ |= graph_[id].Is(Opcode::kWhile);
      labels.insert(graph_[id].label);
      operands.insert(graph_[id].operands.begin(), graph_[id].operands.end());
    }
    for (const auto& [id, is_computed] : selection.is_computed) {
      const Term& term = graph_[id];
      if (is_computed || !IsOpaqueTerm(term) || term.kind == Term::Kind::kLoop) continue;
      if (labels.contains(term.label) || IsRelated(id) ||
          absl::c_any_of(term.value_operands(), [&](TermId x) { return operands.contains(x); })) {
        related_.insert(id);
      }
    }
  }

  // Whether `id` is computed from something else in the selection, within `levels`.
  bool FindConnection(TermId id, const Selection& selection, int levels) {
    const Term& term = graph_[id];
    if (levels == 0 || IsOpaqueTerm(term) || term.operands.size() > kMostConnectingOperands)
      return false;
    bool connects = false;
    for (const TermId given : term.value_operands()) {
      const TermId operand = graph_.Canonical(given);
      connects |= selection.is_computed.contains(operand)
                      ? !IsFreeContext(graph_[operand])
                      : FindConnection(operand, selection, levels - 1);
    }
    if (connects) related_.insert(id);
    return connects;
  }

  static constexpr int kMostConnectingLevels = 3;
  static constexpr size_t kMostConnectingOperands = 4;

  const TermGraph& graph_;
  const std::vector<bool>& is_shared_;
  int context_;
  bool has_loop_ = false;
  std::set<TermId> related_;  // Shared terms that are computed at no cost in context.
};

}  // namespace

Region::Region(const TermGraph& graph, TermId before, TermId after,
               const std::vector<bool>& is_shared, int context) {
  before = graph.Canonical(before);
  after = graph.Canonical(after);
  Selector selector(graph, is_shared, context);
  const Selection selection = selector.Select(before, after);
  is_cut_ = selection.is_cut;
  has_more_context_ = selection.has_more_context;

  std::map<TermId, size_t> positions;
  for (const auto& [id, is_computed] : selection.is_computed) {
    positions[id] = steps_.size();
    const Term& term = graph[id];
    Step& step = steps_.emplace_back(Step{term, {}, selector.IsShared(id)});
    step.operands.clear();
    if (!is_computed) {
      step.kind = Term::Kind::kInput;
      if (term.counter.count == 0) step.label = 0;
      continue;
    }
    step.callees.assign(term.operands.begin() + term.value_operands().size(), term.operands.end());
    for (const TermId operand : term.value_operands()) {
      step.operands.push_back(positions[graph.Canonical(operand)]);
    }
  }
  results_[0] = positions[before];
  results_[1] = positions[after];
}

double Region::Work() const {
  double work = 0;
  for (const Step& step : steps_) {
    if (step.shape.is_unbounded()) return std::numeric_limits<double>::infinity();
    if (step.kind == Term::Kind::kInput || step.IsStandIn()) work += DrawingWork(step.shape);
    if (step.kind == Term::Kind::kOperation) work += eval::ElementCount(step.shape);
  }
  return work;
}

Words Region::Description() const {
  Words words;
  for (const size_t result : results_) words.Add(result);
  for (const Step& step : steps_) {
    words.Add(2 * uint64_t{step.label} + step.is_shared);
    words.AddHandle(step.shape);
    words.Add(step.operands.size());
    for (const TermId operand : step.operands) words.Add(operand);
    for (const TermId callee : step.callees) words.Add(callee);
  }
  return words;
}

std::vector<int64_t> Region::CountUses(Side side) const {
  std::vector<int64_t> uses(steps_.size());
  uses[results_[static_cast<int>(side)]] = 1;
  for (size_t i = steps_.size(); i-- > 0;) {
    for (const TermId operand : steps_[i].operands) uses[operand] += uses[i] > 0;
  }
  return uses;
}

bool Region::Needs(Side side, absl::FunctionRef<bool(const Step&)> test) const {
  const std::vector<int64_t> uses = CountUses(side);
  for (size_t i = 0; i < steps_.size(); ++i) {
    if (uses[i] > 0 && test(steps_[i])) return true;
  }
  return false;
}

bool Region::Has(absl::FunctionRef<bool(const Step&)> test) const {
  return absl::c_any_of(steps_, test);
}

std::vector<int64_t> Region::Landmarks() const {
  const auto is_integer_input = [](const Step& step) {
    return step.kind == Term::Kind::kInput && IsInteger(step.shape.element_type());
  };
  if (!Has(is_integer_input)) return {};
  std::set<int64_t> landmarks;
  for (const Step& step : steps_) {
    if (step.Is(Opcode::kConstant) && step.shape.is_scalar() &&
        IsInteger(step.shape.element_type()) && !step.IsStandIn()) {
      landmarks.insert(step.instruction->literal().GetInt(0));
    } else if (step.Is(Opcode::kDynamicSlice) || step.Is(Opcode::kDynamicUpdateSlice) ||
               step.Is(Opcode::kGather) || step.Is(Opcode::kScatter)) {
      const absl::Span<const int64_t> sizes = steps_[step.operands[0]].shape.dimensions();
      landmarks.insert(sizes.begin(), sizes.end());
    }
  }
  // The other samples have the small ones.
  std::erase_if(landmarks, [](int64_t x) { return x > -7 && x < 7; });
  return {landmarks.begin(), landmarks.end()};
}

}  // namespace hlo::validate
