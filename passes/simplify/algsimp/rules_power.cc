// Rules for powers, roots, exponentials and logarithms.

#include "passes/simplify/algsimp/rule.h"

namespace hlo::algsimp {
namespace {

// The function `opcode` of `x`, unless it asks for an accuracy of its own.
template <typename Pattern>
auto Ordinary(Opcode opcode, Pattern&& x) {
  return m::Both(m::Op{opcode}(std::forward<Pattern>(x)),
                 m::If([](const Instruction& f) { return !f.Has(attr::kResultAccuracy); }));
}

Value FoldTrivialPower(Instruction& root) {
  Capture x;
  if (Is(root, m::Power(x, m::Splat(1)))) return x;
  return Is(root, m::Power(x, Zero())) ? SplatLike(x, 1) : Value();
}

Value MultiplyOutPower(Instruction& root) {
  Capture x;
  if (Is(root, m::Power(x, m::Splat(2)))) return x * x;
  if (IsIn(root.element_type(), kHalfFloats)) return {};
  return Is(root, m::Power(x, m::Splat(3))) ? x * (x * x) : Value();
}

Value InvertInsteadOfPower(Instruction& root) {
  Capture x;
  return Is(root, m::Power(x, m::Splat(-1))) ? 1 / x : Value();
}

// pow(-inf, 0.5) is inf, where the root is NaN.
Value RootInsteadOfPower(Instruction& root) {
  Capture x;
  return Is(root, m::Power(x, m::Splat(0.5))) && IsNeverNegative(*x) ? Sqrt(x) : Value();
}

Value CancelSquaredRoot(Instruction& root) {
  Capture x;
  if (!Is(root, m::Multiply(Ordinary(kSqrt, x), Ordinary(kSqrt, x)))) return {};
  return IsNeverNegative(*x) ? x : Value();
}

Value MultiplyByInverseRoot(Instruction& root) {
  Capture a, b;
  const auto divisor = m::OneUse(m::Either(Ordinary(kSqrt, b), Ordinary(kRsqrt, b)));
  if (!Is(root, m::Divide(a, divisor)) || a.get() == root.operand(1)) return {};
  const Value inverse = root.operand(1)->Is(kSqrt) ? Rsqrt(b) : Sqrt(b);
  return Is(root, m::Divide(m::Splat(1), m::Any())) ? inverse : a * inverse;
}

Value AbsInsteadOfRootOfSquare(Instruction& root) {
  Capture x;
  return Is(root, Ordinary(kSqrt, m::Multiply(x, x))) ? Abs(x) : Value();
}

Value RootOfInverse(Instruction& root) {
  Capture x;
  return Is(root, Ordinary(kRsqrt, m::Divide(m::Splat(1), x))) ? Sqrt(x) : Value();
}

Value MergeExponentials(Instruction& root) {
  Capture a, b;
  if (Is(root, m::Power(Ordinary(kExp, a), b))) return Exp(a * b);
  if (Is(root, m::Multiply(Ordinary(kExp, a), Ordinary(kExp, b)))) return Exp(a + b);
  return Is(root, m::Divide(Ordinary(kExp, a), Ordinary(kExp, b))) ? Exp(a - b) : Value();
}

Value CancelLogOfExp(Instruction& root) {
  Capture x;
  return Is(root, Ordinary(kLog, Ordinary(kExp, x))) ? x : Value();
}

// clang-format off
constexpr Rule kPowerRules[] = {
    {"power-trivial", kExact, "pow(x, 0) -> 1; pow(x, 1) -> x",
     {kPower}, kTrivialConstant, kReals, FoldTrivialPower},
    {"power-small", kRounding, "pow(x, 2) -> x * x; pow(x, 3) -> x * (x * x)",
     {kPower}, {kConstant}, kReals, MultiplyOutPower},
    {"power-inverse", kRounding, "pow(x, -1) -> 1 / x, for floats",
     {kPower}, kTrivialConstant, kFloats, InvertInsteadOfPower},
    {"power-half", kRounding, "pow(x, 0.5) -> sqrt(x), if x is never negative",
     {kPower}, {kConstant}, kFloats, RootInsteadOfPower},
    {"square-of-root", kRounding, "sqrt(x) * sqrt(x) -> x, if x is never negative",
     {kMultiply}, {kSqrt}, kFullFloats, CancelSquaredRoot},
    {"divide-by-root", kRounding, "a / sqrt(b) -> a * rsqrt(b); a / rsqrt(b) -> a * sqrt(b)",
     {kDivide}, {kSqrt, kRsqrt}, kFullFloats, MultiplyByInverseRoot},
    {"root-of-square", kUnsafe, "sqrt(x * x) -> abs(x), for real x",
     {kSqrt}, {kMultiply}, kFloats, AbsInsteadOfRootOfSquare},
    {"root-of-inverse", kUnsafe, "rsqrt(1 / x) -> sqrt(x)",
     {kRsqrt}, {kDivide}, kFloats, RootOfInverse},
    {"merge-exponentials", kUnsafe, "exp(a) * exp(b) -> exp(a + b); exp(a) / exp(b) -> exp(a - b); pow(exp(a), b) -> exp(a * b)",
     {kMultiply, kDivide, kPower}, {kExp}, kFloats, MergeExponentials},
    {"log-exp", kUnsafe, "log(exp(x)) -> x",
     {kLog}, {kExp}, kFloats, CancelLogOfExp},
};
// clang-format on

}  // namespace

RuleList PowerRules() { return kPowerRules; }

}  // namespace hlo::algsimp
