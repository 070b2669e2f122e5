// One run of a whole module.

#pragma once

#include <cstdint>
#include <string>

#include "lib/validate/trial.h"

namespace hlo::validate {

// The work that one run of the original may take.
inline int64_t EntryRunBudget(const ValidationOptions& options) { return options.max_work / 16; }

// Refuses at once what a run would take long to refuse.
absl::Status CheckRunnable(const Module& module, const ValidationOptions& options);
// Why a run has failed, as a phrase for the user.
std::string ExcuseFor(const absl::Status& obstacle);

Literal ArgumentFor(const Instruction& parameter, const ValidationOptions& options, int sample);
Outcome RunEntry(const Module& module, Comparison& comparison, int sample,
                 Trial::Settings settings);

}  // namespace hlo::validate
