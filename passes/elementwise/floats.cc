#include "passes/elementwise/floats.h"

#include <cmath>
#include <numeric>
#include <vector>

namespace hlo::formula {

Value BitsOf(const Value& x) { return BitcastConvert(x, SignedType(BitWidth(x.type()))); }

Value HasMinusSign(const Value& x) { return BitsOf(x) < 0; }

Value TimesSignOf(const Value& x, const Value& value) {
  return Select(HasMinusSign(x), -value, value);
}

Value IsOddNumber(const Value& x) {
  const Value half = x * 0.5;
  return Floor(half) != half;
}

Value PowerOfTwo(const Value& n, ElementType type) {
  const FloatFormat& format = FormatOf(type);
  return BitcastConvert((n + format.bias) << format.fraction_bits, type);
}

Value Polynomial(const Value& z, absl::Span<const double> coefficients) {
  Value sum = coefficients.back();
  for (size_t n = coefficients.size() - 1; n-- > 0;) sum = sum * z + coefficients[n];
  return sum;
}

Value Series(const Value& z, double limit, absl::FunctionRef<double(int n)> coefficient) {
  const double negligible = std::ldexp(coefficient(0), -FormatOf(z.type()).fraction_bits - 3);
  std::vector<double> coefficients;
  double power = 1;
  for (int n = 0; std::abs(coefficient(n)) * power > std::abs(negligible); ++n, power *= limit) {
    coefficients.push_back(coefficient(n));
  }
  return Polynomial(z, coefficients);
}

Value Anywhere(const Value& predicate) {
  if (predicate.shape().is_dynamic()) {
    return Unsupported("it needs a loop, and has a size that is only known at run time");
  }
  Dimensions all(predicate.rank());
  std::iota(all.begin(), all.end(), 0);
  return all.empty() ? predicate : Any(predicate, all);
}

}  // namespace hlo::formula
