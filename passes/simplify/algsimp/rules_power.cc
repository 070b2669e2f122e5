// Rules for powers, roots, exponentials and logarithms.

#include "passes/simplify/algsimp/match.h"
#include "passes/simplify/algsimp/rule.h"

namespace hlo::algsimp {
namespace {

// As, unless `x` asks for an accuracy of its own.
Instruction* AsOrdinary(Instruction* x, Opcode opcode) {
  return As(x, opcode) != nullptr && !x->Has(attr::kResultAccuracy) ? x : nullptr;
}

Instruction* ArgumentOf(Instruction* x, Opcode opcode) {
  return AsOrdinary(x, opcode) != nullptr ? x->operand(0) : nullptr;
}

Term FoldTrivialPower(Instruction& root, Sketch& s) {
  if (IsSplatOf(root.operand(1), 1)) return root.operand(0);
  return IsZero(root.operand(1)) ? s.SplatLike(&root, 1) : Term();
}

Term MultiplyOutPower(Instruction& root, Sketch& s) {
  Instruction* x = root.operand(0);
  if (IsSplatOf(root.operand(1), 2)) return s.Binary(kMultiply, x, x);
  if (!IsSplatOf(root.operand(1), 3) || IsIn(root.element_type(), kHalfFloats)) return {};
  return s.Binary(kMultiply, x, s.Binary(kMultiply, x, x));
}

Term InvertInsteadOfPower(Instruction& root, Sketch& s) {
  if (!IsSplatOf(root.operand(1), -1)) return {};
  return s.Binary(kDivide, s.SplatLike(&root, 1), root.operand(0));
}

// pow(-inf, 0.5) is inf, where the root is NaN.
Term RootInsteadOfPower(Instruction& root, Sketch& s) {
  if (!IsSplatOf(root.operand(1), 0.5) || !IsNeverNegative(root.operand(0))) return {};
  return s.Unary(kSqrt, root.operand(0));
}

Term CancelSquaredRoot(Instruction& root, Sketch& /*s*/) {
  Instruction* x =
      root.operand(0) == root.operand(1) ? ArgumentOf(root.operand(0), kSqrt) : nullptr;
  return x != nullptr && IsNeverNegative(x) ? x : nullptr;
}

Term MultiplyByInverseRoot(Instruction& root, Sketch& s) {
  Instruction* divisor = root.operand(1);
  if (AsOrdinary(divisor, kSqrt) == nullptr && AsOrdinary(divisor, kRsqrt) == nullptr) return {};
  if (!IsSingleUse(*divisor) || divisor == root.operand(0)) return {};
  const Term inverse = s.Unary(divisor->Is(kSqrt) ? kRsqrt : kSqrt, divisor->operand(0));
  return IsSplatOf(root.operand(0), 1) ? inverse : s.Binary(kMultiply, root.operand(0), inverse);
}

Term AbsInsteadOfRootOfSquare(Instruction& root, Sketch& s) {
  const Instruction* square = As(ArgumentOf(&root, kSqrt), kMultiply);
  if (square == nullptr || square->operand(0) != square->operand(1)) return {};
  return s.Unary(kAbs, square->operand(0));
}

Term RootOfInverse(Instruction& root, Sketch& s) {
  const Instruction* quotient = As(ArgumentOf(&root, kRsqrt), kDivide);
  if (quotient == nullptr || !IsSplatOf(quotient->operand(0), 1)) return {};
  return s.Unary(kSqrt, quotient->operand(1));
}

Term MergeExponentials(Instruction& root, Sketch& s) {
  Instruction* a = ArgumentOf(root.operand(0), kExp);
  if (a == nullptr) return {};
  if (root.Is(kPower)) return s.Unary(kExp, s.Binary(kMultiply, a, root.operand(1)));
  Instruction* b = ArgumentOf(root.operand(1), kExp);
  if (b == nullptr) return {};
  return s.Unary(kExp, s.Binary(root.Is(kMultiply) ? kAdd : kSubtract, a, b));
}

Term CancelLogOfExp(Instruction& root, Sketch& /*s*/) {
  return ArgumentOf(ArgumentOf(&root, kLog), kExp);
}

// clang-format off
constexpr Rule kPowerRules[] = {
    {"power-trivial", kExact, "pow(x, 0) -> 1; pow(x, 1) -> x",
     {kPower}, kReals, FoldTrivialPower},
    {"power-small", kRounding, "pow(x, 2) -> x * x; pow(x, 3) -> x * (x * x)",
     {kPower}, kReals, MultiplyOutPower},
    {"power-inverse", kRounding, "pow(x, -1) -> 1 / x, for floats",
     {kPower}, kFloats, InvertInsteadOfPower},
    {"power-half", kRounding, "pow(x, 0.5) -> sqrt(x), if x is never negative",
     {kPower}, kFloats, RootInsteadOfPower},
    {"square-of-root", kRounding, "sqrt(x) * sqrt(x) -> x, if x is never negative",
     {kMultiply}, kFullFloats, CancelSquaredRoot},
    {"divide-by-root", kRounding, "a / sqrt(b) -> a * rsqrt(b); a / rsqrt(b) -> a * sqrt(b)",
     {kDivide}, kFullFloats, MultiplyByInverseRoot},
    {"root-of-square", kUnsafe, "sqrt(x * x) -> abs(x), for real x",
     {kSqrt}, kFloats, AbsInsteadOfRootOfSquare},
    {"root-of-inverse", kUnsafe, "rsqrt(1 / x) -> sqrt(x)",
     {kRsqrt}, kFloats, RootOfInverse},
    {"merge-exponentials", kUnsafe, "exp(a) * exp(b) -> exp(a + b); exp(a) / exp(b) -> exp(a - b); pow(exp(a), b) -> exp(a * b)",
     {kMultiply, kDivide, kPower}, kFloats, MergeExponentials},
    {"log-exp", kUnsafe, "log(exp(x)) -> x",
     {kLog}, kFloats, CancelLogOfExp},
};
// clang-format on

}  // namespace

RuleList PowerRules() { return kPowerRules; }

}  // namespace hlo::algsimp
