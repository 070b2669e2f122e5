// Reads a vendor's rewrites. docs/patterns.md has their syntax.

#pragma once

#include <string>

#include "lib/patterns/pattern_set.h"

namespace hlo {

// With fast math, the two sides of a pair need agree only on ordinary numbers.
absl::StatusOr<PatternSet> LoadPatterns(const std::string& path, MathMode math = MathMode::kExact);

}  // namespace hlo
