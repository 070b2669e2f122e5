// Pairs the terms of two versions of a module, and tests the regions in which they differ.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "lib/validate/comparison.h"
#include "lib/validate/loop_plan.h"

namespace hlo::validate {

struct SweepResult {
  std::optional<Fault> fault;
  // The regions that agree: all, and those that were not run in full.
  int64_t same = 0;
  int64_t shrunk = 0;
  int64_t probed = 0;
  // Where the others end, by why they could not be checked.
  std::map<std::string_view, std::vector<const Instruction*>> unknown;
};

absl::StatusOr<SweepResult> Sweep(Comparison& comparison, const LoopPlan& loops);

}  // namespace hlo::validate
