// Functions that are made of e^x. Near 0, where that cancels, each is its Taylor series.

#include <numbers>

#include "passes/elementwise/floats.h"
#include "passes/elementwise/formulas.h"

namespace hlo::formula {
namespace {

double Factorial(int n) {
  double product = 1;
  for (int i = 2; i <= n; ++i) product *= i;
  return product;
}

// e^x / 2, which is still finite a little beyond where e^x overflows.
Value HalfExp(const Value& x) {
  const Value is_large = x > 64;
  return Exp(Select(is_large, x - 1, x)) * Select(is_large, std::numbers::e / 2, SplatLike(x, 0.5));
}

// e^(x^2) erfc(x) as a polynomial in t = (x - 2) / (x + 2), from x = 1 to where erf rounds to 1.
// It interpolates at the Chebyshev nodes of that range of t.
constexpr double kErfEndF32 = 4;
constexpr double kScaledErfcF32[] = {0.25539564,    -0.427185888, 0.241664025,
                                     -0.0789719523, 0.0035926707, 0.00683736679};
constexpr double kErfEndF64 = 6;
constexpr double kScaledErfcF64[] = {
    0.25539567631050575,     -0.4271858474139579,    0.24165819424246987,
    -0.07897858101585253,    0.00373289240349224,    0.006997461747753573,
    -0.0008471431980760424,  -0.0009819773208131022, 4.3554202452705896e-05,
    0.00017436697232946864,  2.754312818566672e-05,  -2.7647305443610053e-05,
    -1.4067532694582058e-05, 1.820143195975009e-06,  3.917059299925389e-06};

}  // namespace

Value Expm1(const Value& x) {
  constexpr double kLimit = 0.7;
  const Value series = x * Series(x, kLimit, [](int n) { return 1 / Factorial(n + 1); });
  return Select(Abs(x) < kLimit, series, Exp(x) - 1);
}

Value Sinh(const Value& x) {
  const Value size = Abs(x);
  const Value series = x * Series(x * x, 1, [](int n) { return 1 / Factorial(2 * n + 1); });
  const Value half = HalfExp(size);
  return Select(size < 1, series, TimesSignOf(x, half - 0.25 / half));
}

Value Cosh(const Value& x) {
  const Value half = HalfExp(Abs(x));
  return half + 0.25 / half;
}

Value TanhByExp(const Value& x) {
  const Value t = Expm1(Abs(x) * -2);
  return TimesSignOf(x, -t / (t + 2));
}

Value Erf(const Value& x) {
  const bool is_f32 = x.type() == ElementType::kF32;
  const Value size = Abs(x);
  const Value square = x * x;
  const Value series = x * Series(-square, 1, [](int n) {
                         return 2 * std::numbers::inv_sqrtpi / (Factorial(n) * (2 * n + 1));
                       });
  const Value t = (size - 2) / (size + 2);
  const Value scaled = is_f32 ? Polynomial(t, kScaledErfcF32) : Polynomial(t, kScaledErfcF64);
  const Value tail =
      Select(size > (is_f32 ? kErfEndF32 : kErfEndF64), 1, 1 - Exp(-square) * scaled);
  return Select(size < 1, series, TimesSignOf(x, tail));
}

}  // namespace hlo::formula
