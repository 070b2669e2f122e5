// Checks, without running anything, that side effects are neither dropped nor duplicated, and that
// their orderings are kept.

#pragma once

#include <cstdint>

#include "lib/validate/comparison.h"

namespace hlo::validate {

// Returns how many effects are in loops or branches and have changed in number. Only runs of the
// whole module can tell whether that was right.
int64_t CompareEffects(Comparison& comparison, Verdict& verdict);

}  // namespace hlo::validate
