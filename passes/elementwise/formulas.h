// Elementwise functions in terms of simpler ones. Floats are f32 or f64, and integers have 32 or 64
// bits. No formula uses power, tanh or remainder.
//
// A backend may fold constants across operations, as in (1 + x) - 1, merge e^a e^b, fuse a product
// into a sum, and take subnormals for zero. No formula depends on its not doing so.

#pragma once

#include <cstdint>

#include "lib/build/build.h"

namespace hlo::formula {

// roundings.cc
Value RoundUp(const Value& x);
Value RoundHalfAway(const Value& x);
Value RoundHalfEven(const Value& x);
// Also for f16.
Value ReducePrecision(const Value& x, int64_t exponent_bits, int64_t mantissa_bits);
Value FloatRemainder(const Value& a, const Value& b);

// integers.cc. `bits` is the width of the type that the operands were widened from.
Value PopulationCount(const Value& x, int bits);
Value LeadingZeros(const Value& x, int bits);
Value HighProduct(const Value& a, const Value& b, int bits);
Value IntegerPower(const Value& base, const Value& exponent);

// exponentials.cc
Value Expm1(const Value& x);
Value Sinh(const Value& x);
Value Cosh(const Value& x);
Value TanhByExp(const Value& x);
Value Erf(const Value& x);

// logarithms.cc
// log((1 + s) / (1 - s)) / s - 2, for |s| up to 0.18.
Value LogRatioTail(const Value& s);
Value Log1p(const Value& x);
Value Asinh(const Value& x);
Value Acosh(const Value& x);
Value Atanh(const Value& x);

// powers.cc
Value Cbrt(const Value& x);
Value FloatPower(const Value& x, const Value& y);

// angles.cc
Value Atan2(const Value& y, const Value& x);
Value Asin(const Value& x);
Value Acos(const Value& x);

}  // namespace hlo::formula
