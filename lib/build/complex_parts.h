// Complex arithmetic on pairs of real arrays. Infinities, NaNs and branch cuts are as in Annex G of
// the C standard, apart from the signs of some zeros.

#pragma once

#include "lib/build/value.h"

namespace hlo {

struct Parts {
  // Of a complex or a real array. Those of a `complex` are its operands.
  static Parts Of(const Value& z);

  Value re;
  Value im;
};

Parts operator-(const Parts& z);
Parts operator+(const Parts& z, const Parts& w);
Parts operator-(const Parts& z, const Parts& w);
Parts operator*(const Parts& z, const Parts& w);
Parts operator/(const Parts& z, const Parts& w);
// Six operations, but a product with an infinity may be NaN in both parts.
Parts FiniteProduct(const Parts& z, const Parts& w);
Parts SelectParts(const Value& predicate, const Parts& if_true, const Parts& if_false);

Value Magnitude(const Parts& z);
Parts ComplexSign(const Parts& z);
Parts ComplexSqrt(const Parts& z);
Parts ComplexExp(const Parts& z);
Parts ComplexExpm1(const Parts& z);
Parts ComplexLog(const Parts& z);
Parts ComplexLog1p(const Parts& z);
Parts ComplexPow(const Parts& z, const Parts& w);
Parts ComplexSinh(const Parts& z);
Parts ComplexCosh(const Parts& z);
Parts ComplexTanh(const Parts& z);
Parts ComplexSin(const Parts& z);
Parts ComplexCos(const Parts& z);
Parts ComplexTan(const Parts& z);

}  // namespace hlo
