// The scanner's numbers.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "absl/strings/charconv.h"
#include "parser/scanner.h"

namespace hlo {
namespace {

// From 2^63 up an integer wraps, as in XLA.
int64_t IntegerValue(std::string_view digits, bool negative, Location location) {
  uint64_t magnitude = 0;
  const auto error = std::from_chars(digits.data(), digits.data() + digits.size(), magnitude).ec;
  if (error != std::errc() || (negative && magnitude > uint64_t{1} << 63)) {
    FailAt(location, "this integer does not fit in 64 bits");
  }
  return static_cast<int64_t>(negative ? 0 - magnitude : magnitude);
}

double DecimalValue(std::string_view text, Location location) {
  double value = 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, value).ec == std::errc()) return value;
  // Unlike the standard function, abseil's slower one tells overflow from underflow.
  absl::from_chars(text.data(), end, value);
  if (std::abs(value) > 1) FailAt(location, "this number is too large for an f64");
  return value;
}

}  // namespace

const char* Scanner::EndOfDigits(const char* from) const {
  while (Is(*from, kDigit)) ++from;
  return from;
}

int64_t Scanner::ReadInt() {
  // Nearly all are short and have no sign.
  Peek();
  int64_t value = 0;
  const char* const longest = next_ + std::min<ptrdiff_t>(end_ - next_, 18);
  const char* next = next_;
  while (next < longest && Is(*next, kDigit)) value = 10 * value + (*next++ - '0');
  if (next == next_ || Is(*next, kWordPart)) return ReadAnyInt();
  next_ = next;
  return value;
}

int64_t Scanner::ReadAnyInt() {
  const bool negative = Peek() == '-';
  const char* const digits = next_ + (negative ? 1 : 0);
  const char* const end = next_ < end_ ? EndOfDigits(digits) : digits;
  if (end == digits || (Is(*end, kWordPart) && *end != '-')) Expected("an integer");
  const int64_t value = IntegerValue({digits, end}, negative, LocationOf(next_));
  next_ = end;
  return value;
}

int32_t Scanner::ReadInt32() {
  const Location start = location();
  const int64_t value = ReadInt();
  if (!std::in_range<int32_t>(value)) FailAt(start, "this integer does not fit in 32 bits");
  return static_cast<int32_t>(value);
}

std::vector<int64_t> Scanner::ReadInts(char open, char close) {
  std::vector<int64_t> values;
  ReadList(open, close, [&] { values.push_back(ReadInt()); });
  return values;
}

Number Scanner::ReadNumber() {
  Number number = {.negative = Peek() == '-', .location = LocationOf(next_)};
  const double sign = number.negative ? -1 : 1;
  const char* const digits = next_ + (number.negative ? 1 : 0);
  const char* const whole_end = EndOfDigits(digits);

  // `-.5` is a number, though `.5` is none.
  if (whole_end == digits && !(number.negative && *digits == '.' && Is(digits[1], kDigit))) {
    const std::string_view word(digits, EndOfWord(digits));
    if (word != "inf" && word != "nan") Expected("a number");
    next_ = digits + word.size();
    number.kind = word == "inf" ? Number::Kind::kInfinity : Number::Kind::kNan;
    using Limits = std::numeric_limits<double>;
    number.value = std::copysign(word == "inf" ? Limits::infinity() : Limits::quiet_NaN(), sign);
    if (word == "nan" && *next_ == '(') ReadNanPayload(number);
    return number;
  }

  const char* end = *whole_end == '.' ? EndOfDigits(whole_end + 1) : whole_end;
  if (*end == 'e' || *end == 'E') {
    const char* exponent = end + (end[1] == '+' || end[1] == '-' ? 2 : 1);
    if (Is(*exponent, kDigit)) end = EndOfDigits(exponent);
  }
  if (Is(*end, kWordStart)) Expected("a number");
  if (end == whole_end) {
    number.integer = IntegerValue({digits, end}, number.negative, number.location);
    number.value = number.integer == 0 ? sign * 0.0 : static_cast<double>(number.integer);
  } else {
    number.kind = Number::Kind::kDecimal;
    number.value = DecimalValue({next_, end}, number.location);
  }
  next_ = end;
  return number;
}

void Scanner::ReadNanPayload(Number& number) {
  constexpr std::string_view kOpening = "(0x";
  constexpr int kWidestPayload = 52;
  const char* close = next_;
  if (std::string_view(next_, end_).starts_with(kOpening)) {
    close = std::from_chars(next_ + kOpening.size(), end_, number.nan_payload, 16).ptr;
  }
  if (*close != ')' || number.nan_payload == 0 || number.nan_payload >> kWidestPayload != 0) {
    FailAt(number.location, "a NaN's payload is written as in nan(0x1f), is not zero, and has at ",
           "most ", kWidestPayload, " bits");
  }
  next_ = close + 1;
}

}  // namespace hlo
