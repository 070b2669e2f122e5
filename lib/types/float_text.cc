#include "lib/types/float_text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <string_view>

#include "lib/types/float_format.h"

namespace hlo {
namespace {

constexpr size_t kMaxFloatBytes = 32;

// The powers of ten that a double holds exactly.
constexpr auto kPowersOfTen = [] {
  std::array<double, 23> powers = {1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

// value * 10^power, correctly rounded.
double ScaleByTen(double value, int power) {
  return power >= 0 ? value * kPowersOfTen[power] : value / kPowersOfTen[-power];
}

// The number d.ddd * 10^exponent, where `digits` has `precision` decimal digits.
struct Decimal {
  uint32_t digits = 0;
  int precision = 0;
  int exponent = 0;

  double value() const { return ScaleByTen(digits, exponent + 1 - precision); }
};

// Rounds to at most nine digits with one multiplication, several times faster than the exact
// method. Declines where that could be wrong: near a tie, or outside the table of powers.
[[gnu::always_inline]] inline std::optional<Decimal> RoundToDecimal(double magnitude,
                                                                    int precision) {
  if (magnitude < 1e-13 || magnitude > 1e21) return std::nullopt;
  const int binary_exponent = static_cast<int>(std::bit_cast<uint64_t>(magnitude) >> 52) - 1023;
  int exponent = (binary_exponent * 78913) >> 18;  // Times log10(2); at most one too low.
  double scaled = ScaleByTen(magnitude, precision - 1 - exponent);
  exponent += scaled >= kPowersOfTen[precision] ? 1 : 0;
  scaled = ScaleByTen(magnitude, precision - 1 - exponent);

  uint32_t digits = static_cast<uint32_t>(scaled);
  const double remainder = scaled - digits;
  if (std::abs(remainder - 0.5) < 1e-6) return std::nullopt;
  digits += remainder > 0.5 ? 1 : 0;
  if (digits == kPowersOfTen[precision]) return Decimal{digits / 10, precision, exponent + 1};
  return Decimal{digits, precision, exponent};
}

// As %g lays it out.
void PrintDecimal(const Decimal& decimal, Output& out) {
  char* const start = out.Reserve(kMaxFloatBytes);
  const bool scientific = decimal.exponent < -4 || decimal.exponent >= decimal.precision;
  const bool is_fraction = !scientific && decimal.exponent < 0;
  std::copy_n("0.000", 5, start);
  char* const digits = start + (is_fraction ? 1 - decimal.exponent : 1);
  char* end = std::to_chars(digits, start + kMaxFloatBytes, decimal.digits).ptr;
  if (!is_fraction) {
    // The point moves past the whole part.
    char* point = start;
    *point = '.';
    for (int i = scientific ? 0 : decimal.exponent; i >= 0; --i, ++point)
      std::swap(point[0], point[1]);
  }
  while (end[-1] == '0') --end;
  out.Commit(end[-1] == '.' ? end - 1 : end);
  if (!scientific) return;
  const int power = std::abs(decimal.exponent);
  out << (decimal.exponent < 0 ? "e-" : "e+") << (power < 10 ? "0" : "") << power;
}

[[gnu::always_inline]] inline void PrintWithPrecision(double magnitude, int precision,
                                                      Output& out) {
  if (const std::optional<Decimal> decimal = RoundToDecimal(magnitude, precision)) {
    PrintDecimal(*decimal, out);
  } else {
    out.AppendDouble(magnitude, precision);
  }
}

// With the digits that T always keeps if those read back, and else with all that it may need.
template <typename T>
void PrintShortOrFull(T magnitude, Output& out) {
  char* start = out.Reserve(kMaxFloatBytes);
  char* end = std::to_chars(start, start + kMaxFloatBytes, magnitude, std::chars_format::general,
                            std::numeric_limits<T>::digits10)
                  .ptr;
  T read_back = 0;
  std::from_chars(start, end, read_back);
  if (read_back == magnitude) {
    out.Commit(end);
  } else {
    out.AppendDouble(magnitude, std::numeric_limits<T>::max_digits10);
  }
}

// PrintShortOrFull, made fast for the type of most large constants.
void PrintSingle(float magnitude, Output& out) {
  using Limits = std::numeric_limits<float>;
  const std::optional<Decimal> decimal = RoundToDecimal(magnitude, Limits::digits10);
  if (!decimal) {
    PrintShortOrFull(magnitude, out);
  } else if (static_cast<float>(decimal->value()) == magnitude) {
    PrintDecimal(*decimal, out);
  } else {
    PrintWithPrecision(magnitude, Limits::max_digits10, out);
  }
}

void PrintNanPayload(const FloatFormat& format, uint64_t bits, Output& out) {
  const uint64_t payload = bits & format.fraction_mask();
  if (format.specials != FloatFormat::Specials::kIeee || payload == format.quiet_bit()) return;
  out << "(0x";
  char* start = out.Reserve(kMaxFloatBytes);
  out.Commit(std::to_chars(start, start + kMaxFloatBytes, payload, 16).ptr);
  out << ')';
}

// The number of digits that tells all values of a format apart: max_digits10.
int DistinguishingDigits(const FloatFormat& format) {
  return 2 + (format.fraction_bits + 1) * 301 / 1000;
}

// A reader takes the text for a double, checks that against the range of T, and then rounds it.
template <typename T>
bool ReadsBack(T value, int digits) {
  std::array<char, kMaxFloatBytes> text;
  const char* end =
      std::to_chars(text.begin(), text.end(), value, std::chars_format::general, digits).ptr;
  double read = 0;
  std::from_chars(text.begin(), end, read);
  return std::abs(read) <= std::numeric_limits<T>::max() && static_cast<T>(read) == value;
}

template <typename T>
void PrintReal(RealText<T> number, Output& out) {
  int digits = 6;
  const bool exact = number.fidelity == Fidelity::kExact && std::isfinite(number.value);
  while (exact && digits < std::numeric_limits<double>::max_digits10 &&
         !ReadsBack(number.value, digits))
    ++digits;
  out.AppendDouble(number.value, digits);
  if (exact && number.value == 0 && std::signbit(number.value)) out << ".0";
}

}  // namespace

void Print(RealText<float> number, Output& out) { PrintReal(number, out); }
void Print(RealText<double> number, Output& out) { PrintReal(number, out); }

void PrintFiniteSingle(float value, Output& out) {
  // Without a branch, which could not be predicted.
  char* const sign = out.Reserve(1);
  *sign = '-';
  out.Commit(sign + (std::signbit(value) ? 1 : 0));
  PrintSingle(std::abs(value), out);
}

void PrintFloat(ElementType type, uint64_t bits, Output& out) {
  const double value = DecodeFloat(type, bits);
  const double magnitude = std::abs(value);
  if (std::signbit(value)) out << '-';
  if (magnitude == 0) {
    out << '0';
  } else if (std::isnan(value)) {
    out << "nan";
    PrintNanPayload(FormatOf(type), bits, out);
  } else if (std::isinf(value)) {
    out << "inf";
  } else if (type == ElementType::kF32) {
    PrintSingle(static_cast<float>(magnitude), out);
  } else if (type == ElementType::kF64) {
    PrintShortOrFull(magnitude, out);
  } else {
    PrintWithPrecision(magnitude, DistinguishingDigits(FormatOf(type)), out);
  }
}

}  // namespace hlo
