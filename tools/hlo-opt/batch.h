// Works on many input files at once.

#pragma once

#include "lib/support/status.h"
#include "tools/hlo-opt/process_file.h"

namespace hlo {

// Writes each result into the output folder, under its input's name, and prints messages in the
// order of the inputs. One bad file does not stop the rest; the error counts them.
absl::StatusOr<ExitStatus> ProcessBatch(const Request& request);

}  // namespace hlo
