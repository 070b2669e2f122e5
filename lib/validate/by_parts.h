// Compares two versions of a module by running only the regions that differ.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lib/validate/comparison.h"

namespace hlo::validate {

inline constexpr std::string_view kSameExpressions =
    "that the expressions of the results are the same";

// Whether no region differs, so that there is nothing to run.
bool HaveSameTerms(Comparison& comparison);

// Sets the verdict's fault, or adds to what it has checked. Returns what it could not check.
std::vector<std::string> CompareByParts(Comparison& comparison, Verdict& verdict);

}  // namespace hlo::validate
