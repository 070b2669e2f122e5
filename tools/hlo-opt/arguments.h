// Sorts the words of a command line into flags and files.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "CLI/App.hpp"
#include "lib/support/status.h"

namespace hlo {

bool IsFlag(std::string_view word);

// The name in `--name`, `--name=value`, `-o=value` or `-j8`, with its dashes.
std::string_view FlagName(std::string_view word);

// Reads the flags into the options of `app`, and returns the files. An unknown flag is an error,
// unless it is one of XLA's: that is dropped with a warning.
absl::StatusOr<std::vector<std::string>> ReadArguments(const std::vector<std::string>& arguments,
                                                       CLI::App& app);

}  // namespace hlo
