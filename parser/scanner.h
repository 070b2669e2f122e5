// The lexical layer of the parser: a cursor that reads the token its caller expects.
//
// There is no token stream. The grammar always knows what may come next, and asking for that is
// faster than classifying every word. All methods skip white space and comments first.

#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/support/byte_scan.h"
#include "lib/support/diagnostic.h"
#include "lib/support/output.h"
#include "lib/support/source.h"
#include "lib/support/text_hash.h"
#include "lib/types/shape.h"

namespace hlo {

// Ends a parse at its first error. It never leaves parser/, whose entry points return a status.
struct SyntaxError {
  Diagnostic diagnostic;
};

inline constexpr std::string_view kAllowUnknownHint =
    "if it comes from another version of XLA, --allow-unknown keeps it as it is";

// The position of `key` in `keys`, or their count.
inline size_t IndexOfKey(absl::Span<const std::string_view> keys, std::string_view key) {
  size_t index = 0;
  while (index < keys.size() && !SameText(keys[index], key)) ++index;
  return index;
}

// A numeric token.
struct Number {
  enum class Kind : uint8_t { kInteger, kDecimal, kInfinity, kNan };

  Kind kind = Kind::kInteger;
  bool negative = false;
  int64_t integer = 0;       // kInteger: from 2^63 up it wraps, as in XLA.
  double value = 0;          // Every kind; `-0` is negative zero.
  uint64_t nan_payload = 0;  // kNan: what `nan(0x..)` gives, or 0.
  Location location;
};

class Scanner {
 public:
  // Reads [begin, end) of `source`. The byte at `end` must be zero or start a comment.
  Scanner(const Source& source, size_t begin, size_t end, bool allow_unknown = false);

  // The first byte of the next token, or 0 at the end.
  [[gnu::always_inline]] char Peek() {
    if (!Is(*next_, kSkipped)) return *next_;
    // One blank between tokens is by far the commonest case.
    if (*next_ == ' ' && !Is(next_[1], kSkipped)) return *++next_;
    return SkipSpaceAndComments();
  }
  bool AtEnd() { return Peek() == '\0' && next_ >= end_; }
  // Of the next token.
  [[gnu::always_inline]] Location location() {
    Peek();
    return LocationOf(next_);
  }

  // Eat takes a token if it is next; Expect and Read fail if it is not.

  [[gnu::always_inline]] bool Eat(char c) {
    if (Peek() != c) return false;
    ++next_;
    return true;
  }
  [[gnu::always_inline]] void Expect(char c) {
    if (!Eat(c)) ExpectedByte(c);
  }
  // `->`, `<=` and `...`.
  bool Eat(std::string_view punctuation);
  void Expect(std::string_view punctuation);

  // The word `[A-Za-z_][A-Za-z0-9_.-]*` that is next, or "".
  [[gnu::always_inline]] std::string_view PeekWord() {
    if (!Is(Peek(), kWordStart)) return {};
    return {next_, EndOfWord(next_ + 1)};
  }
  // Takes `word`, which PeekWord has just given.
  void Skip(std::string_view word) { next_ += word.size(); }
  // A word that is not a key.
  [[gnu::always_inline]] bool EatWord(std::string_view word) {
    return Peek() == word[0] && EatWordFromItsStart(word);
  }
  std::string_view ReadWord(std::string_view what) {
    const std::string_view word = PeekWord();
    if (word.empty()) Expected(what);
    Skip(word);
    return word;
  }
  // A word without the `%` that may stand before it, or the `:` that may follow.
  [[gnu::always_inline]] std::string_view ReadName(std::string_view what) {
    const bool has_sigil = Peek() == '%';
    const char* const start = next_ + (has_sigil ? 1 : 0);
    if (!Is(*start, kWordStart)) Expected(what);
    const char* const end = EndOfWord(start + 1, end_);
    next_ = end + (*end == ':' ? 1 : 0);
    return {start, end};
  }
  // A key is a word with `=` directly behind it. These take both.
  bool AtKey();
  bool EatKey(std::string_view key);
  void ExpectKey(std::string_view key);
  std::string_view ReadKey() {
    const std::string_view key = PeekWord();
    if (key.empty() || next_[key.size()] != '=') FailOnKey(key);
    next_ += key.size() + 1;
    return key;
  }

  // Whether a digit or a minus sign is next.
  bool AtInteger() { return Is(Peek(), kDigit) || Peek() == '-'; }
  int64_t ReadInt();
  int32_t ReadInt32();
  Number ReadNumber();
  bool ReadBool();
  // `1,2,3` between `open` and `close`; it may be empty.
  std::vector<int64_t> ReadInts(char open = '{', char close = '}');
  // A run of letters, digits and `_?->`, such as `3x3`, `0_-1` or `b0f_0io->b0f`.
  std::string_view ReadPattern(std::string_view what);

  bool AtString() { return Peek() == '"' || Peek() == '\''; }
  // The bytes that a quoted string denotes: a view of the source if it has no escapes, and
  // otherwise of a buffer that the next string overwrites.
  std::string_view ReadString();
  // A string, or the raw text from `{` to its match.
  std::string_view ReadDictionaryOrString();
  bool IsInSource(std::string_view text) const { return text.data() != unescaped_.data(); }

  // The text of the value of `key`, which is none of `known`. Fails unless unknown syntax is
  // allowed.
  std::string_view ReadUnknownValue(std::string_view key, std::string_view owner,
                                    absl::Span<const std::string_view> known);
  // The text of the value of `key`, whatever its form.
  std::string_view SkipValue(std::string_view key);
  // Fails if `key`, just read, is not the first with the number `index` in the set `seen`.
  void NoteKey(std::string_view key, size_t index, uint32_t& seen) const {
    if (((seen >> index) & 1) != 0) FailOnRepeat(key);
    seen |= uint32_t{1} << index;
  }
  // Reads a key that must be one of `keys` and not yet in `seen`, and gives its position there.
  size_t ReadKeyOf(absl::Span<const std::string_view> keys, std::string_view owner, uint32_t& seen);
  bool allow_unknown() const { return allow_unknown_; }
  // That of ParseOptions, for large literals.
  int threads() const { return threads_; }
  void set_threads(int threads) { threads_ = threads; }

  // Calls `read_item` for each item of a list with commas between `open` and `close`.
  template <typename ReadItem>
  void ReadList(char open, char close, ReadItem read_item) {
    Expect(open);
    if (Eat(close)) return;
    do {
      read_item();
    } while (Eat(','));
    if (!Eat(close)) ExpectedByte(close, "',' or ");
  }

  template <typename ReadItem>
  void ReadListWithTrailingComma(char open, char close, ReadItem read_item) {
    bool first = true;
    ReadList(open, close, [&] {
      if (std::exchange(first, false) || Peek() != close) read_item();
    });
  }

  // Takes just these bytes, if they are next. For a text that is known when compiling.
  [[gnu::always_inline]] bool EatExactly(std::string_view text) {
    if (!std::string_view(next_, end_).starts_with(text)) return false;
    next_ += text.size();
    return true;
  }

  // For fast paths and lookahead: the unread text, and moving within it. Nothing is skipped.
  const char* position() const { return next_; }
  const char* end() const { return end_; }
  void set_position(const char* position) { next_ = position; }
  Location LocationOf(const char* position) const {
    return {static_cast<uint32_t>(position - begin_)};
  }

  // Counts one level of nesting for its lifetime, and fails past kMaxNesting.
  class Nested {
   public:
    explicit Nested(Scanner& scanner);
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --scanner_.depth_; }

   private:
    Scanner& scanner_;
  };

  // "expected WHAT, but found ...", at the next token.
  [[noreturn, gnu::cold]] void Expected(std::string_view what);

  enum ByteClass : uint8_t {
    kSkipped = 1 << 0,  // White space, or what may start a comment.
    kWordStart = 1 << 1,
    kWordPart = 1 << 2,
    kDigit = 1 << 3,
  };
  static bool Is(char c, ByteClass byte_class) {
    return (kByteClasses[static_cast<unsigned char>(c)] & byte_class) != 0;
  }

  // The first byte in [from, end) that is no kWordPart.
  [[gnu::always_inline]] static const char* EndOfWord(const char* from, const char* end) {
    return FindByte(from, end, [](auto c) {
      const auto letter = IsInRange<'a', 'z'>(c | 0x20);
      const auto digit_dot_or_dash = IsInRange<'-', '9'>(c) & (c != '/');
      return (letter | digit_dot_or_dash | (c == '_')) == 0;
    });
  }

 private:
  static const std::array<uint8_t, 256> kByteClasses;

  [[gnu::noinline]] const char* EndOfWord(const char* from) const { return EndOfWord(from, end_); }
  [[gnu::noinline]] char SkipSpaceAndComments();
  bool EatWordFromItsStart(std::string_view word);
  std::string DescribeNextToken();
  [[noreturn]] void ExpectedByte(char c, std::string_view other = {});
  [[noreturn]] void FailOnKey(std::string_view word);
  [[noreturn]] void FailOnRepeat(std::string_view key) const;
  const char* EndOfDigits(const char* from) const;
  [[gnu::noinline]] int64_t ReadAnyInt();
  void ReadNanPayload(Number& number);

  const char* begin_;  // Of the source, for locations.
  const char* next_;
  const char* end_;
  std::string unescaped_;
  int depth_ = 0;
  int threads_ = 1;
  bool allow_unknown_;
};

// The pieces are those of StrCat.
template <typename... Pieces>
[[noreturn, gnu::cold, gnu::noinline]] void FailAt(Location location, const Pieces&... pieces) {
  throw SyntaxError{{location, StrCat(pieces...)}};
}

// As FailAt, with a note.
template <typename... Pieces>
[[noreturn, gnu::cold, gnu::noinline]] void FailWithNote(Location note_location,
                                                         std::string_view note, Location location,
                                                         const Pieces&... pieces) {
  throw SyntaxError{{location, StrCat(pieces...), {{note_location, std::string(note)}}}};
}

// A piece of the input as a message quotes it: clipped, and without control characters.
struct Mention {
  std::string_view text;
};
void Print(Mention mention, Output& out);

// A shape as a message gives it.
struct WithoutLayout {
  Shape shape;
};
inline void Print(const WithoutLayout& plain, Output& out) { plain.shape.PrintWithoutLayout(out); }

}  // namespace hlo
