// Cuts a file of patterns into its computations, and finds the variables in them.

#pragma once

#include <string>
#include <vector>

#include "lib/patterns/pattern.h"

namespace hlo::patterns {

// In the order of the file. A hole of the kind kValue may turn out to be a name.
absl::StatusOr<std::vector<Block>> ReadBlocks(const Source& source);

// `text` with spaces in the place of its comments, and of what its strings hold.
std::string BareCode(std::string_view text);

}  // namespace hlo::patterns
