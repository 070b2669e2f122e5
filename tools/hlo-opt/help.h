// The texts of --help, --list-passes and --list-rules, and hints for a misspelt flag.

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

// "; did you mean '--x'?", or "" if no flag of `app` is close to `name`.
std::string SuggestFlag(const std::string& name, const CLI::App& app);

}  // namespace hlo
