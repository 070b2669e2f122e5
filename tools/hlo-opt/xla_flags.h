// XLA's debug flags, which come from the command line and from the XLA_FLAGS variable.

#pragma once

#include <string>
#include <vector>

#include "CLI/App.hpp"

namespace hlo {

// `arguments` as `app` is to read them: led by the flags of XLA_FLAGS that it knows, so that the
// command line wins, and without the --xla_* flags that it does not know, each of which gets a
// warning.
std::vector<std::string> MergeXlaFlags(const std::vector<std::string>& arguments, CLI::App& app);

}  // namespace hlo
