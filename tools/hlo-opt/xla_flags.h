// The XLA_FLAGS variable, which XLA's programs share.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "CLI/App.hpp"
#include "lib/support/status.h"

namespace hlo {

inline constexpr std::string_view kXlaFlagPrefix = "--xla_";

// The words of XLA_FLAGS that set an option of `app`. The rest may be meant for the compiler.
absl::StatusOr<std::vector<std::string>> FlagsFromEnvironment(
    const CLI::App& app, const std::vector<std::string>& arguments);

}  // namespace hlo
