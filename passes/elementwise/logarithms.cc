// log(1 + x), and the inverse hyperbolic functions that are made of it.

#include <numbers>

#include "passes/elementwise/floats.h"
#include "passes/elementwise/formulas.h"

namespace hlo::formula {
namespace {

// log(1 + excess), where 1 + excess tends to 2x. Far out the two are equal, and `excess` overflows.
Value LogNearTwice(const Value& x, const Value& excess) {
  return Select(x > 0x1p28, Log(x) + std::numbers::ln2, Log1p(excess));
}

}  // namespace

Value LogRatioTail(const Value& s) {
  const Value square = s * s;
  return square * Series(square, 0.18 * 0.18, [](int n) { return 2.0 / (2 * n + 3); });
}

// With s = x / (2 + x), 1 + x is (1 + s) / (1 - s), and 2s is x - sx.
Value Log1p(const Value& x) {
  const Value s = x / (x + 2);
  return Select((x > -0.3) & (x < 0.43), x - s * (x - LogRatioTail(s)), Log(x + 1));
}

Value Asinh(const Value& x) {
  const Value size = Abs(x);
  const Value square = x * x;
  return TimesSignOf(x, LogNearTwice(size, size + square / (1 + Sqrt(1 + square))));
}

Value Acosh(const Value& x) {
  const Value above = x - 1;
  return Select(x < 1, kNaN, LogNearTwice(x, above + Sqrt(above * (x + 1))));
}

Value Atanh(const Value& x) {
  const Value size = Abs(x);
  return TimesSignOf(x, 0.5 * Log1p((size + size) / (1 - size)));
}

}  // namespace hlo::formula
