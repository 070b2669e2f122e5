// Messages on standard error.

#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace hlo {

bool StandardErrorIsTerminal();

// Writes to standard error, in colour if that is a terminal and NO_COLOR is not set.
void PrintMessages(std::string_view messages);

// The lines that report `error`. One without a position starts with `program: error: `.
std::string RenderError(std::string_view program, const absl::Status& error);

// Prints RenderError.
void PrintError(std::string_view program, const absl::Status& error);

}  // namespace hlo
