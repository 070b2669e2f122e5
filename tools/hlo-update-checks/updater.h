// Runs a test's RUN lines, and writes the checks that their output passes.

#pragma once

#include <string>

#include "lib/support/status.h"

namespace hlo {

struct UpdatedTest {
  std::string old_text;
  std::string new_text;
};

// The file is left as it is. `programs` is a folder to search before PATH, or empty.
absl::StatusOr<UpdatedTest> ComputeUpdatedTest(const std::string& path,
                                               const std::string& programs);

}  // namespace hlo
