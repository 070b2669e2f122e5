// The flags that --run and --validate share: --seed, --max-memory, --max-work and the tolerances.

#pragma once

#include "lib/eval/evaluator.h"
#include "lib/support/status.h"
#include "lib/validate/validation.h"

namespace CLI {
class App;
}  // namespace CLI

namespace hlo {

// Once for each App; the feature of --run does it.
void AddEvaluationFlags(CLI::App& app, const char* group);

// Their values after parsing, with --seed as `rng_seed`. Any feature may ask, in CheckFlags.
absl::StatusOr<EvaluatorOptions> ReadEvaluationFlags(const CLI::App& app);
// --rtol and --atol, which the feature of --validate adds.
absl::Status ReadToleranceFlags(const CLI::App& app, ValidationOptions& options);

}  // namespace hlo
