#include "tools/hlo-opt/xla_flags.h"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "lib/support/diagnostic.h"
#include "lib/support/source.h"

namespace hlo {
namespace {

constexpr std::string_view kFlagSeparators = " \t\r\n";

// Takes the quoted value that `text` starts with. In double quotes a backslash escapes.
std::string TakeQuotedValue(std::string_view& text) {
  const char quote = text[0];
  std::string value;
  size_t i = 1;
  for (; i < text.size() && text[i] != quote; ++i) {
    if (quote == '"' && text[i] == '\\' && i + 1 < text.size()) ++i;
    value += text[i];
  }
  text.remove_prefix(std::min(i + 1, text.size()));
  return value;
}

// Splits at white space. As in XLA, a quote is one only right after a flag's `=`.
std::vector<std::string> SplitWords(std::string_view text) {
  std::vector<std::string> words;
  while (!text.empty()) {
    std::string_view word = text.substr(0, text.find_first_of(kFlagSeparators));
    const std::string_view value = word.substr(word.find('=') + 1);
    const bool is_quoted = value.size() < word.size() && value.find_first_of("\"'") == 0;
    if (is_quoted) word.remove_suffix(value.size());
    text.remove_prefix(std::max<size_t>(word.size(), 1));
    words.push_back(StrCat(word, is_quoted ? TakeQuotedValue(text) : ""));
  }
  return words;
}

// The variable holds the flags, or else the name of a file that does.
absl::StatusOr<std::vector<std::string>> WordsOfVariable() {
  const char* variable = std::getenv("XLA_FLAGS");
  const std::string_view text = variable != nullptr ? variable : "";
  const size_t first = text.find_first_not_of(kFlagSeparators);
  if (first == std::string_view::npos || text[first] == '-') return SplitWords(text);
  const absl::StatusOr<std::shared_ptr<const Source>> file = Source::Open(std::string(text));
  if (file.ok()) return SplitWords((*file)->text());
  return WithLine(file.status(), "note: XLA_FLAGS does not start with '-', and so names a file");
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

absl::StatusOr<std::vector<std::string>> FlagsFromEnvironment(
    const CLI::App& app, const std::vector<std::string>& arguments) {
  HLO_ASSIGN_OR_RETURN(std::vector<std::string> flags, WordsOfVariable());
  std::erase_if(flags, [&](const std::string& word) { return !SetsOption(word, app); });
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
