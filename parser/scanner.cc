// White space, words and messages. number_scanner.cc and string_scanner.cc have the other tokens.

#include "parser/scanner.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "lib/support/byte_scan.h"
#include "lib/support/limits.h"
#include "lib/support/spelling.h"

namespace hlo {

constexpr std::array<uint8_t, 256> Scanner::kByteClasses = [] {
  std::array<uint8_t, 256> classes = {};
  for (const char c : {' ', '\t', '\n', '\r', '/'}) classes[c] = kSkipped;
  for (char c = 'a'; c <= 'z'; ++c) classes[c] = classes[c - 'a' + 'A'] = kWordStart | kWordPart;
  for (char c = '0'; c <= '9'; ++c) classes[c] = kDigit | kWordPart;
  classes['_'] = kWordStart | kWordPart;
  classes['.'] = classes['-'] = kWordPart;
  return classes;
}();

Scanner::Scanner(const Source& source, size_t begin, size_t end, bool allow_unknown)
    : begin_(source.text().data()),
      next_(begin_ + begin),
      end_(begin_ + end),
      allow_unknown_(allow_unknown) {}

char Scanner::SkipSpaceAndComments() {
  constexpr std::string_view kNextLine = "\n  %";
  if (std::string_view(next_, end_).starts_with(kNextLine)) return *(next_ += kNextLine.size() - 1);
  for (const char* next = next_;;) {
    while (Is(*next, kSkipped) && *next != '/') ++next;
    next_ = next;
    if (next >= end_) return '\0';
    if (*next != '/' || (next[1] != '/' && next[1] != '*')) return *next;
    if (next[1] == '/') {
      next = FindByte(next, end_, [](auto c) { return (c == '\n') | (c == '\r'); });
    } else if (const size_t close = std::string_view(next, end_).find("*/", 2);
               close != std::string_view::npos) {
      next += close + 2;
    } else {
      FailAt(LocationOf(next), "this comment is never closed");
    }
  }
}

bool Scanner::Eat(std::string_view punctuation) {
  if (Peek() != punctuation[0] || !std::string_view(next_, end_).starts_with(punctuation)) {
    return false;
  }
  next_ += punctuation.size();
  return true;
}

void Scanner::Expect(std::string_view punctuation) {
  if (!Eat(punctuation)) Expected(ToString(Mention{punctuation}));
}

bool Scanner::EatWordFromItsStart(std::string_view word) {
  if (PeekWord() != word || next_[word.size()] == '=') return false;
  Skip(word);
  return true;
}

bool Scanner::AtKey() {
  const std::string_view word = PeekWord();
  return !word.empty() && next_[word.size()] == '=';
}

bool Scanner::EatKey(std::string_view key) {
  if (Peek() != key[0] || PeekWord() != key || next_[key.size()] != '=') return false;
  next_ += key.size() + 1;
  return true;
}

void Scanner::ExpectKey(std::string_view key) {
  if (!EatKey(key)) Expected(StrCat('\'', key, "='"));
}

size_t Scanner::ReadKeyOf(absl::Span<const std::string_view> keys, std::string_view owner,
                          uint32_t& seen) {
  const std::string_view key = ReadKey();
  const size_t index = IndexOfKey(keys, key);
  if (index == keys.size()) {
    FailAt(LocationOf(key.data()), owner, " has no field ", Mention{key}, DidYouMean(key, keys));
  }
  NoteKey(key, index, seen);
  return index;
}

bool Scanner::ReadBool() {
  if (EatWord("true")) return true;
  if (!EatWord("false")) Expected("'true' or 'false'");
  return false;
}

std::string_view Scanner::ReadPattern(std::string_view what) {
  Peek();
  const char* const start = next_;
  next_ = std::find_if(
      start, end_, [](char c) { return !(Is(c, kWordPart) || c == '?' || c == '>') || c == '.'; });
  if (next_ == start) Expected(what);
  return {start, next_};
}

std::string_view Scanner::ReadUnknownValue(std::string_view key, std::string_view owner,
                                           absl::Span<const std::string_view> known) {
  if (!allow_unknown_) {
    const Location location = LocationOf(key.data());
    FailWithNote({}, kAllowUnknownHint, location, owner, " has no attribute ", Mention{key},
                 DidYouMean(key, known));
  }
  return SkipValue(key);
}

std::string_view Scanner::SkipValue(std::string_view key) {
  Peek();
  const char* const start = next_;
  // Outside of brackets a value ends at a comma or a blank, unless a list in braces follows that.
  for (int64_t depth = 0; next_ < end_;) {
    const char c = *next_;
    if (c == '"' || c == '\'') {
      ReadString();
      continue;
    }
    const bool closes = c == '}' || c == ']' || c == ')';
    const bool separates = c == ',' || (Is(c, kSkipped) && !(c == ' ' && next_[1] == '{'));
    if (depth == 0 && (closes || separates)) break;
    if (c == '{' || c == '[' || c == '(') ++depth;
    if (closes) --depth;
    if (++next_ == end_ && depth != 0) FailAt(LocationOf(start), "this value is never closed");
  }
  if (next_ == start) Expected(StrCat("a value for ", Mention{key}));
  return {start, next_};
}

Scanner::Nested::Nested(Scanner& scanner) : scanner_(scanner) {
  if (scanner.depth_ == kMaxNesting) {
    FailAt(scanner.location(), "the nesting is deeper than the limit of ", kMaxNesting, " levels");
  }
  ++scanner.depth_;
}

std::string Scanner::DescribeNextToken() {
  if (AtEnd()) return "the end of the input";
  if (AtString()) return "a string";
  if (!absl::ascii_isprint(*next_)) {
    constexpr std::string_view kHex = "0123456789abcdef";
    const auto byte = static_cast<unsigned char>(*next_);
    return StrCat("the byte 0x", kHex[byte >> 4], kHex[byte & 15]);
  }
  if (*next_ != '%' && !Is(*next_, kWordPart)) return ToString(Mention{{next_, 1}});
  const char* end = EndOfWord(next_ + 1);
  return ToString(Mention{{next_, end < end_ && *end == '=' ? end + 1 : end}});
}

void Scanner::Expected(std::string_view what) {
  const std::string found = DescribeNextToken();
  const char* place = std::min(next_, end_);
  // The end of the input is shown where its text stops.
  while (next_ >= end_ && place > begin_ && absl::ascii_isspace(place[-1])) --place;
  FailAt(LocationOf(place), "expected ", what, ", but found ", found);
}

void Scanner::ExpectedByte(char c, std::string_view other) {
  Expected(StrCat(other, '\'', c, '\''));
}

void Scanner::FailOnKey(std::string_view word) {
  const char* const start = next_;
  Skip(word);
  if (!word.empty() && Peek() == '=') {
    FailAt(LocationOf(start), "no space may stand between ", Mention{word}, " and its '='");
  }
  next_ = start;
  Expected("'key=value'");
}

void Scanner::FailOnRepeat(std::string_view key) const {
  FailAt(LocationOf(key.data()), Mention{key}, " is given twice");
}

void Print(Mention mention, Output& out) {
  constexpr size_t kLongest = 100;
  out << '\'';
  for (const char c : mention.text.substr(0, kLongest)) out << (absl::ascii_iscntrl(c) ? '?' : c);
  out << (mention.text.size() > kLongest ? "...'" : "'");
}

}  // namespace hlo
