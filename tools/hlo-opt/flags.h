// Turns a command line into a Request.

#pragma once

#include <string>
#include <vector>

#include "lib/support/status.h"
#include "passes/pass_info.h"
#include "tools/hlo-opt/request.h"

namespace hlo {

// `arguments` are those after the program's name. Reads XLA_FLAGS too, but no input file.
absl::StatusOr<Request> ParseCommandLine(const std::vector<std::string>& arguments,
                                         const std::vector<PassInfo>& passes);

}  // namespace hlo
