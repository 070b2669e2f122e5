// The whole of hlo-opt as a function, for programs that add passes of their own.

#pragma once

#include <vector>

#include "passes/pass_info.h"

namespace hlo {

// Returns the exit status: 0, or 1 for any error. The process should end soon after, as the last
// module is never freed.
int RunCommandLine(int argc, const char* const* argv, const std::vector<PassInfo>& passes);
// With the built-in passes, whose table is made only if the command needs it.
int RunCommandLine(int argc, const char* const* argv);

}  // namespace hlo
