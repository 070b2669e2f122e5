// Turns a program's output into FileCheck directives.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/types/span.h"

namespace hlo {

struct CheckOptions {
  std::string_view prefix;
  // Paths that differ from one run or checkout to the next, and so match anything.
  std::vector<std::string> unstable_paths;
};

// Comment lines that match `output` line by line, and still do if its `%names` are renamed.
std::string WriteChecks(absl::Span<const std::string_view> output, const CheckOptions& options);

}  // namespace hlo
