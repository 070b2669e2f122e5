#include "lib/support/log_prefix.h"

#include <algorithm>

namespace hlo {
namespace {

// The length of what `pattern` matches at the start of `line`, or 0. In a pattern, `#` stands for
// digits, `L` for a severity letter, `F` for a file name, and a blank for one or more blanks.
size_t MatchPrefixPattern(std::string_view line, std::string_view pattern) {
  size_t at = 0;
  for (const char element : pattern) {
    size_t end = at;
    if (element == '#') {
      end = line.find_first_not_of("0123456789", at);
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

}  // namespace

size_t MatchLogPrefix(std::string_view line) {
  for (const std::string_view pattern : {"L# #:#:#.# # F:#]", "#-#-# #:#:#.#: L F:#]"}) {
    if (const size_t length = MatchPrefixPattern(line, pattern)) return length;
  }
  return 0;
}

}  // namespace hlo
