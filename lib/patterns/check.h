// Shows that a pattern may be applied, before it is.

#pragma once

#include "lib/patterns/pattern.h"

namespace hlo::patterns {

// Compares the two sides on samples, with the custom calls that `earlier` defines written out. If
// the replacement ends in one that has no meaning yet, the pattern defines it instead. Completes
// `pattern`.
absl::Status CheckPattern(Pattern& pattern, const PatternSet& earlier,
                          const ValidationOptions& options);

}  // namespace hlo::patterns
