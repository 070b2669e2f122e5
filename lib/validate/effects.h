// Checks, without running anything, that side effects are neither dropped nor duplicated, and that
// their orderings are kept.

#pragma once

#include "lib/validate/validation.h"

namespace hlo::validate {

void CompareEffects(const Module& before, const Module& after, Verdict& verdict);

}  // namespace hlo::validate
