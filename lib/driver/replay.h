// Replays the run that a snapshot recorded.

#pragma once

#include <vector>

#include "lib/ir/module.h"
#include "lib/ir/proto_remains.h"
#include "lib/validate/validation.h"

namespace hlo {

// Null unless the module was read from a snapshot.
const RecordedRun* FindRecordedRun(const Module& module);

// One for each parameter of the entry, or an error if they do not fit. None without a snapshot.
absl::StatusOr<std::vector<Literal>> RecordedArguments(const Module& module);

// An error that shows where `value` differs from the recorded result, by more than the tolerances
// of `options`, or that there is no such result.
absl::Status CompareWithRecordedResult(const Module& module, const Literal& value,
                                       const ValidationOptions& options = {});

}  // namespace hlo
