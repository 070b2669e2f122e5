// Arithmetic on values, element by element.
//
// Operands are brought to one shape as in NumPy: the last dimensions meet, and scalars and sizes of
// 1 stretch. A plain number takes the type of the other operand, and of two float types the wider
// is used. No other type is converted unasked.

#pragma once

#include "lib/build/value.h"

namespace hlo {

// Any elementwise opcode.
Value Elementwise(Opcode opcode, Values operands, Attributes attributes = {});

Value operator-(const Value& x);
// Both are `not`: of each bit, or of a pred.
Value operator~(const Value& x);
Value operator!(const Value& x);
Value operator+(const Value& a, const Value& b);
Value operator-(const Value& a, const Value& b);
Value operator*(const Value& a, const Value& b);
Value operator/(const Value& a, const Value& b);
Value operator%(const Value& a, const Value& b);
Value operator&(const Value& a, const Value& b);
Value operator|(const Value& a, const Value& b);
Value operator^(const Value& a, const Value& b);
Value operator<<(const Value& a, const Value& b);
// Arithmetic for a signed type, and logical for an unsigned one.
Value operator>>(const Value& a, const Value& b);

Value Compare(Direction direction, const Value& a, const Value& b,
              ComparisonType type = ComparisonType::kDefault);
Value operator==(const Value& a, const Value& b);
Value operator!=(const Value& a, const Value& b);
Value operator<(const Value& a, const Value& b);
Value operator<=(const Value& a, const Value& b);
Value operator>(const Value& a, const Value& b);
Value operator>=(const Value& a, const Value& b);
Value IsNan(const Value& x);
Value Select(const Value& predicate, const Value& if_true, const Value& if_false);
// The same for two arrays, or for each array of two tuples. The types are those of `if_false`.
Value SelectEach(const Value& predicate, const Value& if_true, const Value& if_false);

Value Abs(const Value& x);
Value Ceil(const Value& x);
Value Cos(const Value& x);
Value Exp(const Value& x);
Value Floor(const Value& x);
Value Log(const Value& x);
Value Rsqrt(const Value& x);
Value Sign(const Value& x);
Value Sin(const Value& x);
Value Sqrt(const Value& x);
Value Tanh(const Value& x);
Value Max(const Value& a, const Value& b);
Value Min(const Value& a, const Value& b);
Value Pow(const Value& a, const Value& b);
Value Complex(const Value& a, const Value& b);
// These three take real numbers too, and then add no operation.
Value Real(const Value& x);
Value Imag(const Value& x);
Value Conj(const Value& x);

// These give `x` itself if it has that type.
Value Convert(const Value& x, ElementType type);
Value BitcastConvert(const Value& x, ElementType type);

}  // namespace hlo
