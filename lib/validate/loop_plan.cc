#include "lib/validate/loop_plan.h"

#include <array>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "lib/ir/walk.h"

namespace hlo::validate {
namespace {

// A place in the source, or else a name. A pass gives a loop's place to the one that replaces it.
using LoopPlace = std::pair<uint32_t, std::string_view>;
// The state, and which of its elements never change.
using LoopForm = std::pair<Shape, std::vector<bool>>;

// Those that one module has from one place. Inlining makes several of one.
struct LoopCopies {
  std::vector<const Instruction*> loops;
  absl::flat_hash_set<LoopForm> forms;
  absl::flat_hash_set<std::optional<int64_t>> trip_counts;
};

LoopForm FormOf(const Instruction& loop) {
  LoopForm form = {loop.shape().Plain(), {}};
  for (int64_t i = 0; i < loop.shape().tuple_size(); ++i) {
    form.second.push_back(PassesThrough(*loop.while_body(), i));
  }
  return form;
}

// Equal for loops whose computations a pass may have merged.
std::pair<LoopForm, int64_t> LookOf(const Instruction& loop) {
  return {FormOf(loop), loop.while_body()->instruction_count()};
}

// The one that all of `loops` have, if it has a trip count.
std::optional<LoopCounter> CommonCounter(const std::vector<const Instruction*>& loops) {
  const auto key = [](const LoopCounter& c) {
    return std::tie(c.index, c.start, c.step, c.trip_count);
  };
  std::optional<LoopCounter> first = FindLoopCounter(*loops[0]);
  const bool is_common =
      first && first->trip_count && absl::c_all_of(loops, [&](const Instruction* loop) {
        const std::optional<LoopCounter> counter = FindLoopCounter(*loop);
        return counter && key(*counter) == key(*first);
      });
  return is_common ? first : std::nullopt;
}

LoopTreatment TreatmentFor(const LoopCopies& before, const LoopCopies& after, Kinship kinship) {
  if (before.loops.empty() || after.loops.empty()) return {LoopMode::kRun};
  const bool are_counted =
      !before.trip_counts.contains(std::nullopt) && !after.trip_counts.contains(std::nullopt);
  if (are_counted && before.trip_counts != after.trip_counts) return {LoopMode::kRun};
  auto [state, is_invariant] = FormOf(*before.loops[0]);
  for (const LoopCopies* copies : {&before, &after}) {
    for (const LoopForm& form : copies->forms) {
      if (form.first != state) {
        if (before.forms == after.forms) return {LoopMode::kAnyState};
        return {kinship == Kinship::kVersions ? LoopMode::kFirstRounds : LoopMode::kRun};
      }
      for (size_t i = 0; i < is_invariant.size(); ++i)
        is_invariant[i] = is_invariant[i] && form.second[i];
    }
  }
  return {LoopMode::kAnyState, is_invariant, CommonCounter(before.loops)};
}

}  // namespace

LoopPlan::LoopPlan(const Comparison& comparison) {
  absl::flat_hash_map<LoopPlace, std::array<LoopCopies, 2>> places;
  absl::flat_hash_set<std::pair<LoopForm, int64_t>> new_looks;
  for (const int side : {0, 1}) {
    const Module& module = side == 0 ? comparison.before : comparison.after;
    for (const Computation* computation : ReachableComputations(module.entry())) {
      for (const Instruction* loop : computation->CallingInstructions()) {
        if (!loop->Is(Opcode::kWhile)) continue;
        const Location location = loop->location();
        LoopCopies& copies = places[{location.offset, location.known() ? "" : loop->name()}][side];
        const std::optional<LoopCounter> counter = FindLoopCounter(*loop);
        copies.loops.push_back(loop);
        copies.forms.insert(FormOf(*loop));
        copies.trip_counts.insert(counter ? counter->trip_count : std::nullopt);
        if (side == 1) new_looks.insert(LookOf(*loop));
      }
    }
  }
  for (const auto& [place, sides] : places) has_new_loops_ |= sides[0].loops.empty();
  const bool may_merge =
      !has_new_loops_ && comparison.before.id_bound() > comparison.after.id_bound();
  bool has_merged = false;
  for (const auto& [place, sides] : places) {
    const LoopTreatment treatment = TreatmentFor(sides[0], sides[1], comparison.kinship);
    has_new_invariants_ |=
        treatment.mode == LoopMode::kAnyState && sides[0].forms != sides[1].forms;
    for (const LoopCopies& copies : sides) {
      for (const Instruction* loop : copies.loops) {
        LoopTreatment& own = treatments_[loop] = treatment;
        if (may_merge && sides[1].loops.empty() && !IsShortLoop(*loop) &&
            new_looks.contains(LookOf(*loop))) {
          own.mode = LoopMode::kAnyState;
          has_merged = true;
        }
        if (own.is_invariant.empty()) own.is_invariant = FormOf(*loop).second;
      }
    }
  }
  // Loops from different places must then become the same expression.
  for (auto& [loop, treatment] : treatments_) {
    if (has_merged) treatment.counter.reset();
  }
}

bool IsShortLoop(const Instruction& loop) {
  const std::optional<LoopCounter> counter = FindLoopCounter(loop);
  return counter && counter->trip_count.value_or(2) <= 1;
}

bool LoopPlan::Uses(LoopMode mode) const {
  return absl::c_any_of(treatments_, [&](const auto& entry) { return entry.second.mode == mode; });
}

void LoopPlan::ReplaceAnyState(LoopMode mode) {
  for (auto& [loop, treatment] : treatments_) {
    if (treatment.mode == LoopMode::kAnyState) treatment.mode = mode;
  }
}

}  // namespace hlo::validate
