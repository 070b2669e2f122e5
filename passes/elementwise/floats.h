// What the formulas share: the parts of an f32 or f64, and power series.

#pragma once

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "lib/build/build.h"
#include "lib/types/float_format.h"

namespace hlo::formula {

// The bits of `x`, as a signed integer.
Value BitsOf(const Value& x);
// True for -0 too.
Value HasMinusSign(const Value& x);
// `value`, negated where `x` has a minus sign.
Value TimesSignOf(const Value& x, const Value& value);
// Whether a whole number is odd.
Value IsOddNumber(const Value& x);
// 2^n in the float `type`, for an integer n in the range of its normal numbers.
Value PowerOfTwo(const Value& n, ElementType type);

// The coefficients are those of z^0, z^1 and so on.
Value Polynomial(const Value& z, absl::Span<const double> coefficients);
// The sum of coefficient(n) z^n, with as many terms as the type of `z` needs for |z| up to `limit`.
Value Series(const Value& z, double limit, absl::FunctionRef<double(int n)> coefficient);

// Whether `predicate` holds anywhere, as the condition of a loop.
Value Anywhere(const Value& predicate);

}  // namespace hlo::formula
