// Chooses the values of a pattern's variables at which it is checked.

#pragma once

#include <vector>

#include "lib/patterns/pattern.h"

namespace hlo::patterns {

// A few sets of small sizes with each choice of types, for which the conditions hold and the match
// is valid HLO. An error if there is none.
absl::StatusOr<std::vector<Bindings>> ChooseSamples(const Pattern& pattern);

}  // namespace hlo::patterns
