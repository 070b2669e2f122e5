// Reads the RUN lines of a lit test.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lib/support/source.h"
#include "lib/support/status.h"

namespace hlo {

struct RunLine {
  Location location;
  // Shell text, up to any `| FileCheck %s`. In place of lit's %s, %S and %t it has $1, $2 and $3,
  // so that no path is ever read as shell syntax.
  std::string command;
  std::string checker;  // That call of FileCheck, in the same form.
  // FileCheck's; none if the output is not checked against this file.
  std::vector<std::string> prefixes;
  bool allows_unused_prefixes = false;
};

absl::StatusOr<std::vector<RunLine>> ReadRunLines(const Source& test);

}  // namespace hlo
