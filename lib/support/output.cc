#include "lib/support/output.h"

#include <charconv>
#include <utility>

#include "lib/support/byte_scan.h"

namespace hlo {
namespace {

constexpr size_t kSinkBlockBytes = size_t{64} * 1024;
constexpr size_t kMaxNumberBytes = 32;

void PrintEscape(char c, Output& out) {
  constexpr std::string_view kNamed = "\n\r\t\"'\\";
  constexpr std::string_view kLetters = "nrt\"'\\";
  out << '\\';
  if (const size_t at = kNamed.find(c); at != std::string_view::npos) {
    out << kLetters[at];
    return;
  }
  for (int shift : {6, 3, 0}) out << ((static_cast<unsigned char>(c) >> shift) & 7);
}

}  // namespace

Output::Output(Sink sink) : sink_(std::move(sink)) {}

Output& Output::AppendSigned(int64_t value) {
  char* start = Reserve(kMaxNumberBytes);
  next_ = std::to_chars(start, start + kMaxNumberBytes, value).ptr;
  return *this;
}

Output& Output::AppendUnsigned(uint64_t value) {
  char* start = Reserve(kMaxNumberBytes);
  next_ = std::to_chars(start, start + kMaxNumberBytes, value).ptr;
  return *this;
}

Output& Output::AppendDouble(double value, int digits) {
  char* start = Reserve(kMaxNumberBytes);
  next_ =
      std::to_chars(start, start + kMaxNumberBytes, value, std::chars_format::general, digits).ptr;
  return *this;
}

std::string Output::Take() {
  buffer_.resize(text().size());
  std::string taken = std::exchange(buffer_, {});
  next_ = end_ = buffer_.data();
  return taken;
}

void Output::Flush() {
  if (!sink_) return;
  if (!text().empty()) sink_(text());
  Clear();
}

void Output::PassOn(std::string_view text) {
  if (!sink_ || text.size() < kSinkBlockBytes / 8) return static_cast<void>(*this << text);
  Flush();
  sink_(text);
}

void Output::Grow(size_t size) {
  Flush();
  const size_t used = text().size();
  if (used + size > buffer_.size()) {
    const size_t usual = sink_ ? kSinkBlockBytes : std::max<size_t>(2 * buffer_.size(), 63);
    buffer_.resize(std::max(usual, used + size));
  }
  next_ = buffer_.data() + used;
  end_ = buffer_.data() + buffer_.size();
}

void Print(absl::Span<const int64_t> values, Output& out) {
  out << '{';
  PrintJoined(values, ",", out);
  out << '}';
}

void Print(Quoted quoted, Output& out) {
  const auto needs_escape = [](auto c) {
    return (c < ' ') | (c > '~') | (c == '"') | (c == '\'') | (c == '\\');
  };
  const char* next = quoted.text.data();
  const char* const end = next + quoted.text.size();
  out << '"';
  if (HasByte(quoted.text, needs_escape)) {
    for (const char* special; (special = FindByte(next, end, needs_escape)) != end;
         next = special + 1) {
      out << std::string_view(next, special);
      PrintEscape(*special, out);
    }
  }
  out << std::string_view(next, end) << '"';
}

void Print(PlainQuoted quoted, Output& out) {
  if (quoted.text.find_first_of("\"\\\r") != std::string_view::npos) {
    out << Quoted{quoted.text};
  } else {
    out << '"' << quoted.text << '"';
  }
}

}  // namespace hlo
