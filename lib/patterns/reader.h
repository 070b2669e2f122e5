// Puts the blocks of a file together: NAME.match, NAME.replace, NAME.where and what they call.

#pragma once

#include <memory>
#include <vector>

#include "lib/patterns/pattern.h"

namespace hlo::patterns {

// In the order of the file. None has been parsed as HLO yet.
absl::StatusOr<std::vector<Pattern>> ReadPatterns(const std::shared_ptr<const Source>& source,
                                                  PatternSet::Parser parse);

}  // namespace hlo::patterns
