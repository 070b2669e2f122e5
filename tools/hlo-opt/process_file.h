// Takes each module of one input through parser, pipeline, features and printer.

#pragma once

#include <cstdint>
#include <string>

#include "absl/types/span.h"
#include "lib/support/output.h"
#include "tools/hlo-opt/request.h"

namespace hlo {

struct FilePaths {
  std::string input;
  std::string output;
};

enum class ExitStatus : uint8_t { kSuccess = 0, kError = 1, kInconclusive = 2 };

struct FileOutcome {
  ExitStatus exit_status() const {
    if (!ok) return ExitStatus::kError;
    return is_inconclusive ? ExitStatus::kInconclusive : ExitStatus::kSuccess;
  }

  bool ok = true;
  bool is_inconclusive = false;
  // Set if the values of constants were left out. A run shows only one such warning.
  std::string elision_warning;
};

// Refuses to write over an input, other than with a module.
absl::Status CheckInputsSurvive(const Request& request, absl::Span<const FilePaths> files);

// Errors go to `log`. A bad module does not stop the ones after it, but an output file is written
// only if all are good.
FileOutcome ProcessFile(const Request& request, const FilePaths& paths, Output& log);

}  // namespace hlo
