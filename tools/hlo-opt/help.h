// The texts of --help, --list-passes and --list-rules.

#pragma once

#include <string>
#include <vector>

#include "CLI/App.hpp"
#include "passes/pass_info.h"

namespace hlo {

// Laid out so that help2man can make the manual page from it.
std::string HelpText(const CLI::App& app, const std::vector<PassInfo>& passes);

// Sorted, and joined by commas.
std::string PassListText(const std::vector<PassInfo>& passes);

std::string RuleListText();

}  // namespace hlo
