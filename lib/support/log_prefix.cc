#include "lib/support/log_prefix.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace hlo {
namespace {

// The length of what `pattern` matches at the start of `line`, or 0. In a pattern, `#` stands for
// digits, `L` for a severity letter, `F` for a file name, and a blank for one or more blanks.
size_t MatchPrefixPattern(std::string_view line, std::string_view pattern) {
  size_t at = 0;
  for (const char element : pattern) {
    size_t end = at;
    if (element == '#') {
      while (end < line.size() && absl::ascii_isdigit(line[end])) ++end;
    } else if (element == ' ') {
      end = line.find_first_not_of(" \t", at);
    } else if (element == 'F') {
      end = line.find_first_of(": \n", at);
    } else if (at < line.size()) {
      const std::string_view allowed = element == 'L' ? "IWEF" : std::string_view(&element, 1);
      if (allowed.find(line[at]) != std::string_view::npos) ++end;
    }
    end = std::min(end, line.size());
    if (end == at) return 0;
    at = end;
  }
  return at < line.size() && line[at] == ' ' ? at + 1 : at;
}

// A level and a logger's name, each with a colon behind it.
size_t MatchPythonPrefix(std::string_view line) {
  for (const std::string_view level : {"DEBUG:", "INFO:", "WARNING:", "ERROR:", "CRITICAL:"}) {
    if (!line.starts_with(level)) continue;
    // JAX puts the time before the name, and a line number after it.
    const std::string_view rest = line.substr(level.size());
    const size_t length =
        std::max(MatchPrefixPattern(rest, "#-#-# #:#:#,#:F:#:"), MatchPrefixPattern(rest, "F:"));
    return length != 0 ? level.size() + length : 0;
  }
  return 0;
}

// An `E` with blanks behind it, unless what follows makes it a name.
size_t MatchPytestPrefix(std::string_view line) {
  if (!line.starts_with('E')) return 0;
  const size_t end = std::min(line.find_first_not_of(' ', 1), line.size());
  const char next = end < line.size() ? line[end] : '\n';
  if (next == '\n' || next == '\r') return end;
  const bool is_name = std::string_view("=,({").find(next) != std::string_view::npos;
  return end > 1 && !is_name ? end : 0;
}

}  // namespace

size_t MatchLogPrefix(std::string_view line) {
  if (absl::ascii_isdigit(line[0])) return MatchPrefixPattern(line, "#-#-# #:#:#.#: L F:#]");
  if (const size_t length = MatchPrefixPattern(line, "L# #:#:#.# # F:#]")) return length;
  return std::max(MatchPythonPrefix(line), MatchPytestPrefix(line));
}

}  // namespace hlo
