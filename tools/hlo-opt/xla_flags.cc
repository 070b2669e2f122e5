#include "tools/hlo-opt/xla_flags.h"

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

}  // namespace

std::vector<std::string> FlagsFromEnvironment(const CLI::App& app) {
  const char* variable = std::getenv("XLA_FLAGS");
  std::vector<std::string> flags;
  for (std::string& word : SplitWords(variable != nullptr ? variable : "")) {
    if (SetsOption(word, app)) flags.push_back(std::move(word));
  }
  return flags;
}

}  // namespace hlo
