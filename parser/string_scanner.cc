// The scanner's strings and raw dictionaries.

#include "absl/strings/escaping.h"
#include "lib/ir/annotations.h"
#include "lib/support/byte_scan.h"
#include "parser/scanner.h"

namespace hlo {

std::string_view Scanner::ReadString() {
  if (!AtString()) Expected("a string in quotes");
  const char* const open = next_;
  const char quote = *open;
  bool has_escape = false;
  for (++next_;; next_ += 2) {
    next_ = FindByte(next_, end_, [quote](auto c) {
      return (c == static_cast<signed char>(quote)) | (c == '\\');
    });
    if (next_ < end_ && *next_ == quote) break;
    if (end_ - next_ < 2) FailAt(LocationOf(open), "this string is never closed");
    has_escape = true;
  }
  const std::string_view text(open + 1, next_++);
  if (!has_escape) return text;
  if (std::string error; !absl::CUnescape({text.data(), text.size()}, &unescaped_, &error)) {
    FailAt(LocationOf(open), "this string has a bad escape: ", Mention{error});
  }
  return unescaped_;
}

std::string_view Scanner::ReadDictionaryOrString() {
  if (AtString()) return ReadString();
  if (Peek() != '{') Expected("a string in quotes, or a dictionary in braces");
  const std::string_view text(next_, RawDictionaryLength({next_, end_}));
  if (text.empty()) FailAt(location(), "this dictionary is never closed");
  Skip(text);
  return text;
}

}  // namespace hlo
