// The buffer that all printing goes through.
//
// A type has a text form if `Print(const T&, Output&)` exists. That also makes it an argument for
// `<<`, ToString, StrCat and Error.

#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>

#include "absl/types/span.h"

namespace hlo {

class Output {
 public:
  using Sink = std::function<void(std::string_view)>;

  // Collects everything, for text() or Take().
  Output() = default;
  // Hands the text to `sink` in blocks. The last block needs a Flush().
  explicit Output(Sink sink);

  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  [[gnu::always_inline]] Output& operator<<(char c) {
    char* const at = Reserve(1);
    *at = c;
    next_ = at + 1;
    return *this;
  }
  Output& operator<<(std::string_view text) {
    next_ = std::copy(text.begin(), text.end(), Reserve(text.size()));
    return *this;
  }
  // As `<<` on each, for inner loops: this makes room once and calls nothing, but takes more code.
  template <std::convertible_to<std::string_view>... Texts>
  [[gnu::always_inline]] void Append(const Texts&... texts) {
    char* at = Reserve((std::string_view(texts).size() + ...));
    next_ = ((at = Copy(texts, at)), ...);
  }
  Output& operator<<(const char* text) { return *this << std::string_view(text); }
  Output& operator<<(const std::string& text) { return *this << std::string_view(text); }
  template <std::integral T>
  Output& operator<<(T value) {
    if constexpr (std::same_as<T, bool>) {
      return *this << (value ? std::string_view("true") : std::string_view("false"));
    } else if constexpr (std::is_signed_v<T>) {
      return AppendSigned(value);
    } else {
      return AppendUnsigned(value);
    }
  }
  // As C's %g.
  template <std::floating_point T>
  Output& operator<<(T value) {
    return AppendDouble(value, 6);
  }
  // As C's %.Ng.
  Output& AppendDouble(double value, int digits);

  // As `<<`, for a long text, which a sink gets without a copy.
  void PassOn(std::string_view text);

  // Room for `size` bytes; Commit takes the end of what was written there.
  char* Reserve(size_t size) {
    if (static_cast<size_t>(end_ - next_) < size) [[unlikely]]
      Grow(size);
    return next_;
  }
  void Commit(char* end) { next_ = end; }

  // What has not gone to a sink yet.
  std::string_view text() const { return {buffer_.data(), next_}; }
  std::string Take();
  void Clear() { next_ = buffer_.data(); }
  void Flush();

 private:
  // Copies the first and the last `kBytes` of `text`, which may overlap.
  template <size_t kBytes>
  [[gnu::always_inline]] static void CopyEnds(std::string_view text, char* to) {
    std::memcpy(to, text.data(), kBytes);
    std::memcpy(to + text.size() - kBytes, text.data() + text.size() - kBytes, kBytes);
  }
  [[gnu::always_inline]] static char* Copy(std::string_view text, char* to) {
    const size_t size = text.size();
    if (__builtin_constant_p(size) || size < 2 || size > 32) {
      std::copy(text.begin(), text.end(), to);
    } else if (size >= 8) {
      size > 16 ? CopyEnds<16>(text, to) : CopyEnds<8>(text, to);
    } else {
      size > 4 ? CopyEnds<4>(text, to) : CopyEnds<2>(text, to);
    }
    return to + size;
  }

  Output& AppendSigned(int64_t value);
  Output& AppendUnsigned(uint64_t value);
  void Grow(size_t size);

  std::string buffer_;
  char* next_ = buffer_.data();
  char* end_ = next_;
  Sink sink_;
};

// `{1,2,3}`.
void Print(absl::Span<const int64_t> values, Output& out);

// A string that prints in double quotes, with XLA's escapes.
struct Quoted {
  std::string_view text;
};
void Print(Quoted quoted, Output& out);

// A string that XLA prints in double quotes without escapes. It is escaped all the same if it would
// not read back otherwise.
struct PlainQuoted {
  std::string_view text;
};
void Print(PlainQuoted quoted, Output& out);

template <typename T>
requires requires(const T& value, Output& out) { Print(value, out); }
Output& operator<<(Output& out, const T& value) {
  Print(value, out);
  return out;
}

// Calls `print` on each of `items`, with `separator` in between.
template <typename Range, typename PrintItem>
void PrintJoined(const Range& items, std::string_view separator, Output& out, PrintItem print) {
  bool first = true;
  for (const auto& item : items) {
    if (!first) out << separator;
    first = false;
    print(item);
  }
}

template <typename Range>
void PrintJoined(const Range& items, std::string_view separator, Output& out) {
  PrintJoined(items, separator, out, [&out](const auto& item) { out << item; });
}

// What precedes element `index` of a list that has `/*index=5*/` comments.
inline void PrintIndexedSeparator(size_t index, Output& out) {
  if (index == 0) return;
  out << ", ";
  if (index % 5 == 0) out << "/*index=" << index << "*/";
}

// Unlike absl::StrCat, this takes everything that has a text form.
template <typename... Pieces>
std::string StrCat(const Pieces&... pieces) {
  Output out;
  static_cast<void>((out << ... << pieces));
  return out.Take();
}

template <typename T>
requires requires(const T& value, Output& out) { out << value; }
std::string ToString(const T& value) { return StrCat(value); }

template <typename Range>
std::string StrJoin(const Range& items, std::string_view separator) {
  Output out;
  PrintJoined(items, separator, out);
  return out.Take();
}

}  // namespace hlo
