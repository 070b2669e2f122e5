#include "tools/hlo-opt/xla_flags.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace hlo {
namespace {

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

// In the variable, a flag's value is never the next word.
bool SetsOption(const std::string& word, const CLI::App& app) {
  if (!word.starts_with(kXlaFlagPrefix)) return false;
  const size_t equals = word.find('=');
  const CLI::Option* option = app.get_option_no_throw(word.substr(0, equals));
  return option != nullptr && (equals != std::string::npos || option->get_expected_min() == 0);
}

bool HasFlag(const std::vector<std::string>& words, std::string_view name) {
  return std::ranges::any_of(words,
                             [&](const std::string& word) { return word.starts_with(name); });
}

}  // namespace

std::vector<std::string> FlagsFromEnvironment(const CLI::App& app,
                                              const std::vector<std::string>& arguments) {
  const char* variable = std::getenv("XLA_FLAGS");
  std::vector<std::string> flags;
  for (std::string& word : SplitWords(variable != nullptr ? variable : "")) {
    if (SetsOption(word, app)) flags.push_back(std::move(word));
  }
  // The variable is often left over from other work, and must not make a good command fail.
  const auto drop = [&](std::string_view name) {
    std::erase_if(flags, [&](const std::string& flag) { return flag.starts_with(name); });
  };
  if (!HasFlag(flags, "--xla_dump_to") && !HasFlag(arguments, "--xla_dump_to")) {
    drop("--xla_dump_hlo_pass_re");
  }
  if (HasFlag(arguments, "--xla_enable_hlo_passes_only")) drop("--xla_disable_hlo_passes");
  if (HasFlag(arguments, "--xla_disable_hlo_passes")) drop("--xla_enable_hlo_passes_only");
  return flags;
}

}  // namespace hlo
