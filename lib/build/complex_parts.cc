#include "lib/build/complex_parts.h"

#include "lib/build/arrays.h"
#include "lib/build/elementwise.h"

namespace hlo {
namespace {

Value IsInf(const Value& x) { return Abs(x) == kInfinity; }
Value IsInf(const Parts& z) { return IsInf(z.re) | IsInf(z.im); }
Value IsBounded(const Value& x) { return Abs(x) < kInfinity; }
Value IsBounded(const Parts& z) { return IsBounded(z.re) & IsBounded(z.im); }
Value BothNan(const Parts& z) { return IsNan(z.re) & IsNan(z.im); }
Value Equals(const Parts& z, int real) { return (z.re == real) & (z.im == 0); }
// -0 is negative.
Value WithSignOf(const Value& magnitude, const Value& x) {
  return Select((x < 0) | (1 / x < 0), -magnitude, magnitude);
}
Value Unary(Opcode opcode, const Value& x) { return Apply(opcode, {x}); }
// a * b, but a zero stays one beside an infinity or a NaN.
Value ZeroOrProduct(const Value& a, const Value& b) {
  const Value product = a * b;
  return Select(((a == 0) | (b == 0)) & IsNan(product), 0, product);
}

Parts Scaled(const Parts& z, const Value& factor) { return {z.re * factor, z.im * factor}; }
Parts Conjugate(const Parts& z) { return {z.re, -z.im}; }
Parts TimesI(const Parts& z) { return {-z.im, z.re}; }
Parts OverI(const Parts& z) { return {z.im, -z.re}; }

// Where an infinite number points to, with parts of 0 and ±1. Any other loses only its NaNs.
Parts Bearing(const Parts& z) {
  const Value is_infinite = IsInf(z);
  const auto part = [&](const Value& x) {
    return Select(IsInf(x), Max(Min(x, 1), -1), Select(is_infinite | IsNan(x), 0, x));
  };
  return {part(z.re), part(z.im)};
}

// |z|² = large² * (1 + rest), in which nothing overflows.
struct SplitMagnitude {
  explicit SplitMagnitude(const Parts& z) : large(Max(Abs(z.re), Abs(z.im))) {
    const Value ratio = Min(Abs(z.re), Abs(z.im)) / Select(large == 0, 1, large);
    rest = ratio * ratio;
  }

  Value large;
  Value rest;
};

}  // namespace

Parts Parts::Of(const Value& z) {
  if (const Instruction* made = z.instruction(); made != nullptr && made->Is(Opcode::kComplex)) {
    return {made->operand(0), made->operand(1)};
  }
  return {Real(z), Imag(z)};
}

Parts operator-(const Parts& z) { return {-z.re, -z.im}; }
Parts operator+(const Parts& z, const Parts& w) { return {z.re + w.re, z.im + w.im}; }
Parts operator-(const Parts& z, const Parts& w) { return {z.re - w.re, z.im - w.im}; }

Parts FiniteProduct(const Parts& z, const Parts& w) {
  return {z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re};
}

Parts SelectParts(const Value& predicate, const Parts& if_true, const Parts& if_false) {
  return {Select(predicate, if_true.re, if_false.re), Select(predicate, if_true.im, if_false.im)};
}

Parts operator*(const Parts& z, const Parts& w) {
  const Parts product = FiniteProduct(z, w);
  const Parts bearing = FiniteProduct(Bearing(z), Bearing(w));
  return SelectParts(BothNan(product) & (IsInf(z) | IsInf(w) | IsInf(bearing)),
                     Scaled(bearing, kInfinity), product);
}

// Smith's method: dividing through by the larger part of w keeps all in range.
Parts operator/(const Parts& z, const Parts& w) {
  const Value is_flat = Abs(w.re) >= Abs(w.im);
  const Parts top = SelectParts(is_flat, z, OverI(z));
  const Parts bottom = SelectParts(is_flat, w, OverI(w));
  const Value ratio = bottom.im / bottom.re;
  // Halves, so that the sums of the largest numbers do not overflow.
  const Value scale = Select(Max(Abs(top.re), Abs(top.im)) > 1, SplatLike(ratio, 0.5), 1);
  const Parts half = Scaled(top, scale);
  const Value divisor = (1 + ratio * ratio) * scale;
  const Parts quotient = {(half.re + half.im * ratio) / bottom.re / divisor,
                          (half.im - half.re * ratio) / bottom.re / divisor};

  const Parts bearing = FiniteProduct(Bearing(z), Conjugate(Bearing(w)));
  Parts result = SelectParts(IsInf(w) & IsBounded(z),
                             Scaled(Parts{Sign(bearing.re), Sign(bearing.im)}, 0), quotient);
  result = SelectParts(IsInf(z) & IsBounded(w), Scaled(bearing, kInfinity), result);
  return SelectParts(Equals(w, 0), Scaled(z, 1 / w.re), result);
}

Value Magnitude(const Parts& z) {
  const SplitMagnitude split(z);
  return Select(IsInf(z), kInfinity, split.large * Sqrt(1 + split.rest));
}

Parts ComplexSign(const Parts& z) {
  const Value magnitude = Magnitude(z);
  return SelectParts(magnitude == 0, z, {z.re / magnitude, z.im / magnitude});
}

Parts ComplexSqrt(const Parts& z) {
  const SplitMagnitude split(z);
  const Value share = Abs(z.re) / split.large;
  const Value large =
      Select(IsInf(z), kInfinity, Sqrt(split.large) * Sqrt((share + Sqrt(1 + split.rest)) / 2));
  const Value small = Select(IsInf(z.im), kInfinity, Abs(z.im) / large / 2);
  const Parts root = SelectParts(z.re < 0, {small, large}, {large, small});
  return SelectParts(Equals(z, 0), {Abs(z.re), z.im}, {root.re, WithSignOf(root.im, z.im)});
}

// In two halves, since e^re may overflow where its product with a sine does not.
Parts ComplexExp(const Parts& z) {
  const Value half = Exp(z.re / 2);
  const Value angle = Select((z.re == -kInfinity) & !IsBounded(z.im), 0, z.im);
  return {Select((z.re == kInfinity) & !IsBounded(z.im), z.re, half * Cos(angle) * half),
          Select(z.im == 0, z.im, half * Sin(angle) * half)};
}

Parts ComplexExpm1(const Parts& z) {
  const Parts power = ComplexExp(z);
  const Value sine = Sin(z.im / 2);
  const Value near_zero = Unary(Opcode::kExpm1, z.re) * Cos(z.im) - 2 * sine * sine;
  return {Select(Abs(z.re) < 1, near_zero, power.re - 1), power.im};
}

Parts ComplexLog(const Parts& z) {
  const SplitMagnitude split(z);
  return {Select(IsInf(z), kInfinity, Log(split.large) + Unary(Opcode::kLog1p, split.rest) / 2),
          Elementwise(Opcode::kAtan2, {z.im, z.re})};
}

Parts ComplexLog1p(const Parts& z) {
  const Parts logarithm = ComplexLog({z.re + 1, z.im});
  const Value near_zero = Unary(Opcode::kLog1p, z.re * (z.re + 2) + z.im * z.im) / 2;
  return {Select(Max(Abs(z.re), Abs(z.im)) < 0.5, near_zero, logarithm.re), logarithm.im};
}

Parts ComplexPow(const Parts& z, const Parts& w) {
  const Parts logarithm = ComplexLog(z);
  const Parts exponent = SelectParts((z.re == kInfinity) & (z.im == 0) & (w.im == 0),
                                     {w.re * z.re, z.im}, w * logarithm);
  return SelectParts(Equals(z, 1) | Equals(w, 0), {1, 0}, ComplexExp(exponent));
}

Parts ComplexSinh(const Parts& z) {
  const Value re = ZeroOrProduct(Unary(Opcode::kSinh, z.re), Cos(z.im));
  return {Select(IsInf(z.re) & !IsBounded(z.im), z.re, re),
          ZeroOrProduct(Unary(Opcode::kCosh, z.re), Sin(z.im))};
}

Parts ComplexCosh(const Parts& z) {
  return {Select(IsInf(z.re) & !IsBounded(z.im), kInfinity, Unary(Opcode::kCosh, z.re) * Cos(z.im)),
          ZeroOrProduct(Unary(Opcode::kSinh, z.re), Sin(z.im))};
}

// Far from the imaginary axis it is ±1 to the last bit, and the squares would overflow.
Parts ComplexTanh(const Parts& z) {
  const Value sinh = Unary(Opcode::kSinh, z.re);
  const Value cosine = Cos(z.im);
  const Value divisor = sinh * sinh + cosine * cosine;
  const Value turn = Sin(z.im) * cosine;
  const Parts near = {Select(z.re == 0, z.re, sinh * Unary(Opcode::kCosh, z.re) / divisor),
                      Select(z.im == 0, z.im, turn / divisor)};
  const Parts far = {Sign(z.re), ZeroOrProduct(4 * turn, Exp(-2 * Abs(z.re)))};
  return SelectParts(Abs(z.re) > 22, far, near);
}

Parts ComplexSin(const Parts& z) { return OverI(ComplexSinh(TimesI(z))); }
Parts ComplexCos(const Parts& z) { return ComplexCosh(TimesI(z)); }
Parts ComplexTan(const Parts& z) { return OverI(ComplexTanh(TimesI(z))); }

}  // namespace hlo
