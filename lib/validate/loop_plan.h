// Decides how each loop becomes an expression, by what the other module has in its place.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/analysis/loop_counter.h"
#include "lib/validate/comparison.h"

namespace hlo::validate {

enum class LoopMode : uint8_t {
  // Both modules have it, with the same state. If the bodies and the conditions agree on any state,
  // the loops do, however long they run.
  kAnyState,
  // The states differ, so that the loops are compared on their first rounds.
  kFirstRounds,
  // It is new, or gone, or has another number of rounds: it is really run.
  kRun,
};

// Whether it is known to run at most once.
bool IsShortLoop(const Instruction& loop);

struct LoopTreatment {
  LoopMode mode;
  // For kAnyState. The elements of the state that neither module changes, and the counter of the
  // original if it has a trip count.
  std::vector<bool> is_invariant = {};
  std::optional<LoopCounter> counter = {};
};

class LoopPlan {
 public:
  explicit LoopPlan(const Comparison& comparison);

  const LoopTreatment& TreatmentOf(const Instruction& loop) const { return treatments_.at(&loop); }
  bool has_new_loops() const { return has_new_loops_; }
  // Whether the modules differ in which elements some loop leaves as they are.
  bool has_new_invariants() const { return has_new_invariants_; }
  bool Uses(LoopMode mode) const;
  // For a second look, after a difference that a state which never occurs may have caused.
  void ReplaceAnyState(LoopMode mode);

 private:
  absl::flat_hash_map<const Instruction*, LoopTreatment> treatments_;
  bool has_new_loops_ = false;
  bool has_new_invariants_ = false;
};

}  // namespace hlo::validate
