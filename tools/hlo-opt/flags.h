// Turns a command line into a Request.

#pragma once

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/support/status.h"
#include "passes/pass_info.h"
#include "tools/hlo-opt/request.h"

namespace hlo {

// Gives the same list at each call. A command that names no pass makes none.
using PassSource = absl::FunctionRef<const std::vector<PassInfo>&()>;

// `arguments` are those after the program's name. Reads XLA_FLAGS too, but no input file.
absl::StatusOr<Request> ParseCommandLine(const std::vector<std::string>& arguments,
                                         PassSource passes);

}  // namespace hlo
