// The inverse trigonometric functions, all by way of atan2.

#include <numbers>

#include "passes/elementwise/floats.h"
#include "passes/elementwise/formulas.h"

namespace hlo::formula {
namespace {

// For t from 0 to 1. The upper half of that angle is measured from pi/4.
Value AtanUpToOne(const Value& t) {
  constexpr double kLimit = std::numbers::sqrt2 - 1;  // tan(pi/8)
  const Value is_upper = t > kLimit;
  const Value u = Select(is_upper, (t - 1) / (t + 1), t);
  const Value angle =
      u * Series(-(u * u), kLimit * kLimit, [](int n) { return 1.0 / (2 * n + 1); });
  return Select(is_upper, angle + std::numbers::pi / 4, angle);
}

Value OtherLeg(const Value& x) { return Sqrt((1 - x) * (1 + x)); }

}  // namespace

// The point is mirrored into the first eighth of the circle, and its angle mirrored back.
Value Atan2(const Value& y, const Value& x) {
  const Value height = Abs(y);
  const Value width = Abs(x);
  const Value is_steep = height > width;
  const Value slope = Select(is_steep, width, height) / Select(is_steep, height, width);
  // Two zeros and two infinities have no quotient.
  const Value diagonal = Convert(width != 0, x.type());
  const Value eighth = AtanUpToOne(Select(height == width, diagonal, slope));
  const Value quarter = Select(is_steep, std::numbers::pi / 2 - eighth, eighth);
  return TimesSignOf(y, Select(HasMinusSign(x), std::numbers::pi - quarter, quarter));
}

Value Asin(const Value& x) { return Atan2(x, OtherLeg(x)); }

Value Acos(const Value& x) { return Atan2(OtherLeg(x), x); }

}  // namespace hlo::formula
