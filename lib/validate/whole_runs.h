// Compares two versions of a module by running their entry computations.

#pragma once

#include "lib/validate/validation.h"
#include "lib/validate/version.h"

namespace hlo::validate {

// Returns whether that settles the question. It does not if the module is too large, if a changed
// computation never ran, or if NaNs or the program's sensitivity to rounding could hide a fault.
bool CompareWholeRuns(Version& before, Version& after, const ValidationOptions& options,
                      Verdict& verdict);

}  // namespace hlo::validate
