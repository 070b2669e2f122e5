// Roundings and the remainder of floats. All are exact.

#include <cmath>

#include "passes/elementwise/floats.h"
#include "passes/elementwise/formulas.h"

namespace hlo::formula {
namespace {

// A magnitude is significand * 2^(exponent - bias - fraction_bits). Both are integers.
struct FloatFields {
  explicit FloatFields(const Value& x) {
    const FloatFormat& format = FormatOf(x.type());
    const Value magnitude = BitsOf(x) & (format.sign_bit() - 1);
    exponent = Max(magnitude >> format.fraction_bits, 1);
    significand = magnitude - ((exponent - 1) << format.fraction_bits);
  }

  Value exponent;
  Value significand;
};

}  // namespace

Value RoundUp(const Value& x) { return -Floor(-x); }

Value RoundHalfAway(const Value& x) {
  const Value size = Abs(x);
  const Value whole = Floor(size);
  return TimesSignOf(x, Select(size - whole >= 0.5, whole + 1, whole));
}

Value RoundHalfEven(const Value& x) {
  const Value size = Abs(x);
  const Value whole = Floor(size);
  const Value fraction = size - whole;
  const Value goes_up = (fraction > 0.5) | ((fraction == 0.5) & IsOddNumber(whole));
  return TimesSignOf(x, Select(goes_up, whole + 1, whole));
}

Value ReducePrecision(const Value& x, int64_t exponent_bits, int64_t mantissa_bits) {
  const FloatFormat& format = FormatOf(x.type());
  Value rounded = x;
  if (const int64_t dropped = format.fraction_bits - mantissa_bits; dropped > 0) {
    const int64_t unit = int64_t{1} << dropped;
    const Value bits = BitsOf(x);
    const Value tie_breaker = (bits >> dropped) & 1;
    rounded = BitcastConvert((bits + tie_breaker + (unit / 2 - 1)) & -unit, x.type());
  }
  if (exponent_bits < format.exponent_bits) {
    const int bias = (1 << (exponent_bits - 1)) - 1;
    const Value size = Abs(rounded);
    const Value flushed = Select(size < std::ldexp(1.0, 1 - bias), 0, size);
    rounded = TimesSignOf(x, Select(size >= std::ldexp(1.0, 1 + bias), kInfinity, flushed));
  }
  return Select(IsNan(x), x, rounded);
}

// Long division of the significands. Each round takes as many bits as the integer has to spare.
Value FloatRemainder(const Value& a, const Value& b) {
  const FloatFormat& format = FormatOf(a.type());
  const FloatFields dividend(a);
  const FloatFields divisor(b);
  const Value modulus = Max(divisor.significand, 1);
  const auto reduced = [&](const Value& n) { return n - n / modulus * modulus; };
  const Value rest = While(
      Tuple({reduced(dividend.significand), Max(dividend.exponent - divisor.exponent, 0)}),
      [](const Value& state) { return Anywhere(state[1] > 0); },
      [&](const Value& state) {
        const Value shift = Min(state[1], format.exponent_bits - 1);
        return Tuple({reduced(state[0] << shift), state[1] - shift});
      })[0];
  const Value fraction = Convert(rest, a.type()) * std::ldexp(1.0, -format.fraction_bits);
  const Value size = fraction * PowerOfTwo(divisor.exponent - format.bias, a.type());
  const Value is_defined = (Abs(a) < kInfinity) & (Abs(b) > 0);
  return Select(is_defined, Select(Abs(a) < Abs(b), a, TimesSignOf(a, size)), kNaN);
}

}  // namespace hlo::formula
