// Traces a wrong result back to the first instruction that has a wrong value.

#pragma once

#include <optional>

#include "absl/functional/function_ref.h"
#include "lib/validate/trial.h"

namespace hlo::validate {

// Runs a program, and shows its values to the observer.
using WatchedRun = absl::FunctionRef<void(Trial::Observer)>;

// The first instruction of `before` to run whose value no counterpart in `after` has. Counterparts
// come from the same place in the source: the instruction itself, its copies and its replacements.
std::optional<Fault> FindFirstDifference(WatchedRun before, WatchedRun after,
                                         const ValidationOptions& options);

}  // namespace hlo::validate
