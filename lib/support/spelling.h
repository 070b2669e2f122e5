// Finds what a misspelt name was meant to be.

#pragma once

#include <string>
#include <string_view>

#include "absl/types/span.h"

namespace hlo {

// The candidate that is fewest edits from `word`, or "" if none is close. Ties go to the one that
// sorts first, so the order of `candidates` does not matter.
std::string_view NearestName(std::string_view word, absl::Span<const std::string_view> candidates);

// "; did you mean 'x'?", or "" if no candidate is close.
std::string DidYouMean(std::string_view word, absl::Span<const std::string_view> candidates);

}  // namespace hlo
