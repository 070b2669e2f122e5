// Powers of floats. e^(y log x) alone would magnify the rounding of its exponent up to 700 times.

#include <cmath>
#include <numbers>

#include "passes/elementwise/floats.h"
#include "passes/elementwise/formulas.h"

namespace hlo::formula {
namespace {

// The sum of two floats. `head` has half the digits at most, so a product of two heads is exact.
struct SplitFloat {
  Value head;
  Value tail;
};

int HeadDigits(ElementType type) { return (FormatOf(type).fraction_bits + 1) / 2; }

// Masks, unlike sums that cancel, are safe from a backend's algebra.
Value HeadOf(const Value& x) {
  const int dropped = FormatOf(x.type()).fraction_bits + 1 - HeadDigits(x.type());
  return BitcastConvert(BitsOf(x) & -(int64_t{1} << dropped), x.type());
}

SplitFloat Split(const Value& x) {
  const Value head = HeadOf(x);
  return {head, x - head};
}

SplitFloat SplitLn2(ElementType type) {
  constexpr double kBeyondDouble = 2.3190468138462996e-17;
  const int digits = HeadDigits(type);
  const double head = std::ldexp(std::floor(std::ldexp(std::numbers::ln2, digits)), -digits);
  return {head, std::numbers::ln2 - head + kBeyondDouble};
}

// For a finite x above 0, which is m 2^k with m between the roots of 1/2 and 2.
SplitFloat PreciseLog(const Value& x) {
  const ElementType type = x.type();
  const FloatFormat& format = FormatOf(type);
  const Value is_subnormal = x < std::ldexp(1.0, 1 - format.bias);
  const Value bits = BitsOf(Select(is_subnormal, x * std::ldexp(1.0, format.fraction_bits), x));
  const Value exponent =
      (bits - EncodeFloat(type, std::numbers::sqrt2 / 2)) >> format.fraction_bits;
  const Value m = BitcastConvert(bits - (exponent << format.fraction_bits), type);
  const Value k = Convert(Select(is_subnormal, exponent - format.fraction_bits, exponent), type);

  // log m = 2s + s LogRatioTail(s), with s = f / (2 + f).
  const Value f = m - 1;
  const Value divisor = m + 1;
  const Value s = f / divisor;
  const Value s_head = HeadOf(s);
  const SplitFloat f_parts = Split(f);
  const Value s_tail = (f - 2 * s_head - s_head * f_parts.head - s_head * f_parts.tail) / divisor;

  const SplitFloat ln2 = SplitLn2(type);
  const Value large = k * ln2.head;
  const Value middle = 2 * s_head;
  const Value small = k * ln2.tail + 2 * s_tail + s * LogRatioTail(s);
  const Value head = HeadOf(large + middle + small);
  return {head, large - head + middle + small};
}

// e^(large + small) as 2^n e^r. Two factors make up 2^n, which may be out of range by itself.
Value PreciseExp(const Value& large, const Value& small) {
  const ElementType type = large.type();
  const SplitFloat ln2 = SplitLn2(type);
  const Value n = Floor((large + small) * std::numbers::log2e + 0.5);
  const Value r = (large - n * ln2.head) + (small - n * ln2.tail);
  const Value whole = Convert(n, SignedType(BitWidth(type)));
  const Value half = whole >> 1;
  return Exp(r) * PowerOfTwo(half, type) * PowerOfTwo(whole - half, type);
}

// For x of 0 or more. The rough exponent decides what is zero, infinite or NaN.
Value PowerOfSize(const Value& x, const Value& y) {
  const SplitFloat log = PreciseLog(x);
  const SplitFloat factor = Split(y);
  const Value precise = PreciseExp(factor.head * log.head, factor.tail * log.head + y * log.tail);
  const Value rough = y * Log(x);
  return Select(Abs(rough) < FormatOf(x.type()).bias, precise, Exp(rough));
}

}  // namespace

// One step of Newton's method mends the rough root.
Value Cbrt(const Value& x) {
  const Value size = Abs(x);
  const Value rough = Exp(Log(size) * (1.0 / 3));
  const Value root = rough + (size / (rough * rough) - rough) * (1.0 / 3);
  return Select((size == 0) | (size == kInfinity), x, TimesSignOf(x, root));
}

Value FloatPower(const Value& x, const Value& y) {
  const Value size = Abs(x);
  const Value is_one = (y == 0) | (x == 1) | ((size == 1) & (Abs(y) == kInfinity));
  const Value power = Select(is_one, 1, PowerOfSize(size, y));
  const Value is_whole = Floor(y) == y;
  const Value has_no_root = (x < 0) & (size < kInfinity) & !is_whole;
  return Select(has_no_root, kNaN, Select(is_whole & IsOddNumber(y), TimesSignOf(x, power), power));
}

}  // namespace hlo::formula
