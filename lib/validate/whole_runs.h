// Compares two versions of a module by running their entry computations.

#pragma once

#include <string>

#include "lib/validate/comparison.h"
#include "lib/validate/version.h"

namespace hlo::validate {

// How much the runs have shown, if they have found no fault.
struct Coverage {
  // All that has changed ran, and on some inputs gave the same numbers as before.
  bool is_checked = false;
  // It did on all inputs, so a look at the parts would add nothing.
  bool is_settled = false;
  std::string excuse = {};  // Why it is not checked.
};

Coverage CompareWholeRuns(Version& before, Version& after, Comparison& comparison,
                          Verdict& verdict);

}  // namespace hlo::validate
