#include "tools/hlo-opt/xla_flags.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "lib/support/console.h"
#include "lib/support/output.h"
#include "tools/hlo-opt/help.h"
#include "tools/hlo-opt/request.h"

namespace hlo {
namespace {

constexpr std::string_view kXlaFlagPrefix = "--xla_";

// Splits at white space outside of quotes, and drops the quotes.
std::vector<std::string> SplitWords(std::string_view text) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (const char c : text) {
    if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else if (quote == 0 && (c == ' ' || c == '\t' || c == '\n' || c == '\r')) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  return words;
}

std::string FlagNameOf(const std::string& argument) {
  return argument.substr(0, argument.find('='));
}

// The option that a word of XLA_FLAGS sets, or null. There, a value is never the next word.
CLI::Option* OptionOfVariable(const std::string& word, CLI::App& app) {
  if (!word.starts_with(kXlaFlagPrefix)) return nullptr;
  CLI::Option* option = app.get_option_no_throw(FlagNameOf(word));
  const bool has_value = word.find('=') != std::string::npos;
  return option != nullptr && (has_value || option->get_expected_min() == 0) ? option : nullptr;
}

void WarnOfIgnoredFlag(const std::string& name, const CLI::App& app) {
  PrintMessages(StrCat(kProgramName, ": warning: ignoring ", name, ", which has no effect here",
                       SuggestFlag(name, app), "\n"));
}

}  // namespace

std::vector<std::string> MergeXlaFlags(const std::vector<std::string>& arguments, CLI::App& app) {
  std::vector<std::string> merged;
  const auto keep = [&merged](const std::string& flag, CLI::Option& option) {
    option.take_last();
    merged.push_back(flag);
  };
  if (const char* variable = std::getenv("XLA_FLAGS")) {
    for (const std::string& word : SplitWords(variable)) {
      if (CLI::Option* option = OptionOfVariable(word, app)) keep(word, *option);
    }
  }
  const auto end_of_flags = std::find(arguments.begin(), arguments.end(), "--");
  for (auto argument = arguments.begin(); argument != end_of_flags; ++argument) {
    if (!argument->starts_with(kXlaFlagPrefix)) {
      merged.push_back(*argument);
    } else if (CLI::Option* option = app.get_option_no_throw(FlagNameOf(*argument))) {
      keep(*argument, *option);
    } else {
      WarnOfIgnoredFlag(FlagNameOf(*argument), app);
    }
  }
  merged.insert(merged.end(), end_of_flags, arguments.end());
  return merged;
}

}  // namespace hlo
