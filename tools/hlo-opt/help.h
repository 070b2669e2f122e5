// The texts of --help, --list-passes and --list-rules.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "CLI/App.hpp"
#include "passes/pass_info.h"

namespace hlo {

// Without a topic, the flags and a line for each pass. With the name of a pass, its options. With
// "all", both, laid out so that help2man can make the manual page from it.
absl::StatusOr<std::string> HelpText(std::string_view topic, const CLI::App& app,
                                     const std::vector<PassInfo>& passes);

// Sorted, and joined by commas.
std::string PassListText(const std::vector<PassInfo>& passes);

std::string RuleListText();

}  // namespace hlo
