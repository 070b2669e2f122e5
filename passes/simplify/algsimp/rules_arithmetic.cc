// Rules for add, subtract, negate, multiply and abs.

#include <cmath>

#include "passes/simplify/algsimp/rule.h"

namespace hlo::algsimp {
namespace {

// The other operand of a commutative `root`, if one is a splat of `value`.
Instruction* OperandBeside(const Instruction& root, double value) {
  if (IsSplatOf(*root.operand(1), value)) return root.operand(0);
  return IsSplatOf(*root.operand(0), value) ? root.operand(1) : nullptr;
}

// Only -0 leaves every float unchanged: -0 + 0 is 0.
Value DropNeutralAddend(Instruction& root) {
  return OperandBeside(root, IsFloat(root.element_type()) ? -0.0 : 0.0);
}

Value DropZeroTerm(Instruction& root) {
  Capture x;
  return Is(root, m::Op{root.opcode()}(x, Zero())) ? x : Value();
}

Value DropZeroSubtrahend(Instruction& root) {
  Capture x;
  return Is(root, m::Subtract(x, m::Splat(0))) ? x : Value();
}

Value NegateInsteadOfSubtract(Instruction& root) {
  Capture x;
  return Is(root, m::Subtract(Zero(), x)) ? -x : Value();
}

// Whether negating an operand of `x` negates `x`. Integer division fails that at the least value.
bool IsOddInEachOperand(const Instruction& x) {
  return x.Is(kMultiply) || x.Is(kBroadcast) || x.Is(kReshape) ||
         (x.Is(kDivide) && IsFloat(x.element_type()));
}

constexpr OpcodeSet kMayHideNegation = {kNegate, kMultiply, kDivide, kBroadcast, kReshape};
constexpr int kNegationDepth = 3;

// Whether -x can be had by leaving out a negate in or just under `x`.
bool HidesNegation(Instruction* x, int depth = kNegationDepth) {
  if (x->Is(kNegate)) return MayLookInto(*x);
  if (depth == 0 || !IsOddInEachOperand(*x) || !IsSingleUse(*x)) return false;
  for (Instruction* operand : x->operands()) {
    if (HidesNegation(operand, depth - 1)) return IsPlain(*x);
  }
  return false;
}

// -x, for an `x` that HidesNegation.
Value WithoutNegation(Instruction* x, int depth = kNegationDepth) {
  if (x->Is(kNegate)) return x->operand(0);
  const int64_t i = HidesNegation(x->operand(0), depth - 1) ? 0 : 1;
  return WithOperand(*x, i, WithoutNegation(x->operand(i), depth - 1));
}

Value CancelNegations(Instruction& root) {
  Instruction* x = root.operand(0);
  const int depth = IsComplex(root.element_type()) ? 0 : kNegationDepth;
  return HidesNegation(x, depth) ? WithoutNegation(x, depth) : Value();
}

Value SubtractNegatedAddend(Instruction& root) {
  for (const int i : {1, 0}) {
    if (HidesNegation(root.operand(i))) {
      return root.operand(1 - i) - WithoutNegation(root.operand(i));
    }
  }
  return {};
}

Value AddNegatedSubtrahend(Instruction& root) {
  Instruction* b = root.operand(1);
  return HidesNegation(b) ? root.operand(0) + WithoutNegation(b) : Value();
}

Value SwapNegatedDifference(Instruction& root) {
  Capture a, b;
  return Is(root, m::Negate(m::Subtract(a, b))) ? b - a : Value();
}

// For a negate or a splat.
Value Negated(Instruction* x) {
  if (x->Is(kNegate)) return x->operand(0);
  const Value c = Fold(-ScalarOf(x));
  return c.is_null() ? c : SplatLike(x, c);
}

Value NegateConstantFactor(Instruction& root) {
  const Instruction& product = *root.operand(0);
  if (product.operand_count() != 2 || !IsOddInEachOperand(product) || !IsPlain(product)) return {};
  const int64_t i = IsSplat(*product.operand(1)) ? 1 : 0;
  return IsSplat(*product.operand(i)) ? WithOperand(product, i, Negated(product.operand(i)))
                                      : Value();
}

Value CancelFactorSigns(Instruction& root) {
  const auto has_sign = m::Either(m::Negate(), m::If(IsSplat));
  if (!root.operand(0)->Is(kNegate) && !root.operand(1)->Is(kNegate)) return {};
  if (!IsOddInEachOperand(root) || !Is(root, m::Op{root.opcode()}(has_sign, has_sign))) return {};
  return Like(root, {Negated(root.operand(0)), Negated(root.operand(1))});
}

// x + constant, or constant - x.
struct Offset {
  explicit Offset(const Instruction& sum) {
    const int64_t i = IsSplat(*sum.operand(1)) ? 1 : 0;
    x = sum.operand(1 - i);
    negates_x = sum.Is(kSubtract) && i == 0;
    constant = ScalarOf(sum.operand(i));
    if (sum.Is(kSubtract) && i == 1) constant = Fold(-constant);
  }

  Instruction* x;
  bool negates_x;
  Value constant;
};

bool IsOffset(const Instruction& x) {
  return (x.Is(kAdd) || x.Is(kSubtract)) && (IsSplat(*x.operand(1)) || IsSplat(*x.operand(0))) &&
         IsPlain(x);
}

// Programs add a large constant and take it away again in order to round. And most digits of a
// small one can be lost in the total, as those of the guard in (1 - p) + 1e-8 would.
bool KeepsPurpose(double first, double second, const Value& sum) {
  constexpr double kLarge = 256;
  const double total = std::abs(NumberIn(sum));
  const double least = total * (sum.type() == ElementType::kF64 ? 0x1p-26 : 0x1p-10);
  const auto is_absorbed = [least](double part) { return part != 0 && std::abs(part) < least; };
  const bool may_round = std::abs(first) >= kLarge && total < std::abs(first);
  return std::isfinite(total) && !may_round && !is_absorbed(first) && !is_absorbed(second);
}

Value MergeOffsets(Instruction& root) {
  const auto is_inner = [](const Instruction* x) { return IsSingleUse(*x) && IsOffset(*x); };
  if (!IsOffset(root) || !(is_inner(root.operand(0)) || is_inner(root.operand(1)))) return {};
  const Offset outer(root);
  const Offset inner(*outer.x);
  const Value c =
      Fold(outer.negates_x ? outer.constant - inner.constant : outer.constant + inner.constant);
  if (c.is_null()) return {};
  if (IsFloat(c.type()) && !KeepsPurpose(NumberIn(inner.constant), NumberIn(outer.constant), c))
    return {};
  return outer.negates_x != inner.negates_x ? c - inner.x : inner.x + c;
}

Value CancelTerms(Instruction& root) {
  Capture a, b;
  if (root.Is(kAdd)) return Is(root, m::Add(a, m::Subtract(b, a))) ? b : Value();
  if (Is(root, m::Subtract(a, a))) return ZerosLike(a);
  if (Is(root, m::Subtract(m::Add(a, b), a))) return b;
  if (Is(root, m::Subtract(a, m::Add(a, b)))) return -b;
  return Is(root, m::Subtract(a, m::Subtract(a, b))) ? b : Value();
}

Value FactorOut(Instruction& root) {
  Capture a, b, k;
  const m::Op sum{root.opcode()};
  if (!Is(root, sum(m::OneUse(m::Multiply(a, k)), m::OneUse(m::Multiply(b, k))))) return {};
  return Like(root, {a, b}) * k;
}

Value DropUnitFactor(Instruction& root) {
  if (Instruction* x = OperandBeside(root, 1)) return x;
  Instruction* x = IsUnsigned(root.element_type()) ? nullptr : OperandBeside(root, -1);
  return x != nullptr ? -Value(x) : Value();
}

Value AbsorbIntoZero(Instruction& root) {
  Capture zero;
  return Is(root, m::Multiply(Where(zero, IsZero), m::Any())) ? zero : Value();
}

auto Scaled(Capture& x, Capture& c) { return m::OneUse(m::Multiply(x, Known(c))); }

// Declines where the product of two floats leaves the normal range, as a scaling in steps may.
Value ScaleByBoth(const Value& x, const Capture& c1, const Capture& c2) {
  const Value c = Fold(ScalarOf(c1.get()) * ScalarOf(c2.get()));
  return c.is_null() || (IsFloat(c.type()) && !IsNormal(c.type(), NumberIn(c))) ? Value() : x * c;
}

// A factor far from 1 may be there to keep a later product in range.
bool MayPreventOverflow(const Instruction& factor) {
  const double magnitude = std::abs(SplatOf(factor)->GetDouble(0));
  return IsFloat(factor.element_type()) && (magnitude < 0x1p-12 || magnitude > 0x1p12);
}

Value MergeFactors(Instruction& root) {
  Capture x, y, c1, c2;
  if (root.operand(0) == root.operand(1)) return {};
  if (Is(root, m::Multiply(Scaled(x, c1), Known(c2)))) return ScaleByBoth(x, c1, c2);
  if (!Is(root, m::Multiply(Scaled(x, c1), Scaled(y, c2)))) return {};
  return MayPreventOverflow(*c1) || MayPreventOverflow(*c2) ? Value() : ScaleByBoth(x * y, c1, c2);
}

Value MergeScalarFactors(Instruction& root) {
  Capture x, y, c;
  if (!Is(root, m::Multiply(Scaled(x, c), m::Broadcast(y)))) return {};
  return y->shape().rank() == 0 && !IsSplat(*y) ? x * (y * ScalarOf(c.get())) : Value();
}

Value SelectInsteadOfMask(Instruction& root) {
  Capture x, p;
  const auto is_pred = [](const Instruction& i) { return i.element_type() == ElementType::kPred; };
  return Is(root, m::Multiply(x, m::Convert(Where(p, is_pred)))) ? Select(p, x, 0) : Value();
}

Value SquareWithoutAbs(Instruction& root) {
  Capture x;
  if (!Is(root, m::Multiply(m::Abs(x), m::Abs(x)))) return {};
  return IsComplex(x->element_type()) ? Value() : x * x;
}

Value DropInnerSign(Instruction& root) {
  Capture x;
  if (!Is(root, m::Op{root.opcode()}(m::Either(m::Negate(x), m::Abs(x))))) return {};
  return IsComplex(x->element_type()) ? Value() : Like(root, {x});
}

Value DropAbs(Instruction& root) {
  Instruction* x = root.operand(0);
  return !IsComplex(x->element_type()) && IsNeverNegative(*x) ? x : nullptr;
}

// clang-format off
constexpr Rule kArithmeticRules[] = {
    {"add-neutral", kExact, "x + 0 -> x for integers; x + -0 -> x for floats",
     {kAdd}, kTrivialConstant, kReals, DropNeutralAddend},
    {"subtract-zero", kExact, "x - 0 -> x",
     {kSubtract}, kTrivialConstant, kReals, DropZeroSubtrahend},
    {"add-zero", kRounding, "x + 0 -> x; x - -0 -> x",
     {kAdd, kSubtract}, kTrivialConstant, kInexact, DropZeroTerm},
    {"subtract-from-zero", kRounding, "0 - x -> -x",
     {kSubtract}, kTrivialConstant, kFloats, NegateInsteadOfSubtract},
    {"negate-negate", kExact, "-(-x) -> x, also through products and quotients",
     {kNegate}, Operands(kMayHideNegation), kNumbers, CancelNegations},
    {"add-negated", kExact, "a + -b -> a - b, also through products and quotients",
     {kAdd}, Operands(kMayHideNegation), kReals, SubtractNegatedAddend},
    {"subtract-negated", kExact, "a - -b -> a + b, also through products and quotients",
     {kSubtract}, Operands(kMayHideNegation), kReals, AddNegatedSubtrahend},
    {"negate-difference", kRounding, "-(a - b) -> b - a",
     {kNegate}, {kSubtract}, kReals, SwapNegatedDifference, kShrinks},
    {"negate-scaled", kExact, "-(x * c) -> x * -c; -(x / c) -> x / -c",
     {kNegate}, {kMultiply, kDivide}, kReals, NegateConstantFactor, kShrinks},
    {"multiply-negated", kExact, "-a * -b -> a * b; -a * c -> a * -c; likewise divide",
     {kMultiply, kDivide}, {kNegate}, kReals, CancelFactorSigns},
    {"merge-offsets-integer", kExact, "(x + c1) + c2 -> x + (c1 + c2), with any signs, for integers",
     {kAdd, kSubtract}, {kAdd, kSubtract}, kIntegers, MergeOffsets},
    {"merge-offsets", kRounding, "(x + c1) + c2 -> x + (c1 + c2), with any signs",
     {kAdd, kSubtract}, {kAdd, kSubtract}, kFullFloats, MergeOffsets},
    {"cancel-terms-integer", kExact, "x - x -> 0; (a + b) - a -> b; a + (b - a) -> b, for integers",
     {kAdd, kSubtract}, {kAdd, kSubtract}, kIntegers, CancelTerms},
    {"cancel-terms", kUnsafe, "x - x -> 0; (a + b) - a -> b; a + (b - a) -> b",
     {kAdd, kSubtract}, {kAdd, kSubtract}, kInexact, CancelTerms},
    {"factor-integer", kExact, "a * k + b * k -> (a + b) * k, for integers",
     {kAdd, kSubtract}, {kMultiply}, kIntegers, FactorOut, kShrinks},
    {"factor", kUnsafe, "a * k + b * k -> (a + b) * k",
     {kAdd, kSubtract}, {kMultiply}, kInexact, FactorOut, kShrinks},
    {"multiply-one", kExact, "x * 1 -> x; x * -1 -> -x",
     {kMultiply}, kTrivialConstant, kReals, DropUnitFactor},
    {"multiply-one-complex", kUnsafe, "z * 1 -> z; z * -1 -> -z, for complex numbers",
     {kMultiply}, kTrivialConstant, kComplexes, DropUnitFactor},
    {"multiply-zero-integer", kExact, "x * 0 -> 0, for integers",
     {kMultiply}, kTrivialConstant, kIntegers, AbsorbIntoZero},
    {"multiply-zero", kUnsafe, "x * 0 -> 0",
     {kMultiply}, kTrivialConstant, kInexact, AbsorbIntoZero},
    {"merge-factors-integer", kExact, "(x * c1) * c2 -> x * (c1 * c2), for integers",
     {kMultiply}, {kMultiply}, kIntegers, MergeFactors},
    {"merge-factors", kRounding, "(x * c1) * c2 -> x * (c1 * c2); (x * c1) * (y * c2) -> (x * y) * (c1 * c2)",
     {kMultiply}, {kMultiply}, kFullFloats, MergeFactors},
    {"merge-scalar-factors", kRounding, "(x * c) * broadcast(y) -> x * broadcast(y * c), for a scalar y",
     {kMultiply}, {kMultiply}, kFullFloats, MergeScalarFactors},
    {"multiply-mask", kUnsafe, "x * convert(p) -> select(p, x, 0)",
     {kMultiply}, {kConvert}, kFloats, SelectInsteadOfMask},
    {"square-abs", kExact, "abs(x) * abs(x) -> x * x, for real x",
     {kMultiply}, {kAbs}, kReals, SquareWithoutAbs},
    {"even-function", kExact, "f(-x) -> f(x); f(abs(x)) -> f(x), for abs, cosine and cosh",
     {kAbs, kCos, kCosh}, {kNegate, kAbs}, kReals, DropInnerSign},
    {"abs-non-negative", kRounding, "abs(x) -> x, if x is never negative",
     {kAbs}, kAnyOperands, kFloats, DropAbs},
};
// clang-format on

}  // namespace

RuleList ArithmeticRules() { return kArithmeticRules; }

}  // namespace hlo::algsimp
