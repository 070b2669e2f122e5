// Rules for add, subtract, negate, multiply and abs.

#include <cmath>
#include <optional>

#include "passes/simplify/algsimp/match.h"
#include "passes/simplify/algsimp/rule.h"

namespace hlo::algsimp {
namespace {

// Only -0 leaves every float unchanged: -0 + 0 is 0.
Term DropNeutralAddend(Instruction& root, Sketch& /*s*/) {
  const double neutral = IsFloat(root.element_type()) ? -0.0 : 0.0;
  for (const auto [x, addend] : BothOrders(root)) {
    if (IsSplatOf(addend, neutral)) return x;
  }
  return {};
}

Term DropZeroTerm(Instruction& root, Sketch& /*s*/) {
  if (IsZero(root.operand(1))) return root.operand(0);
  return root.Is(kAdd) && IsZero(root.operand(0)) ? root.operand(1) : nullptr;
}

Term DropZeroSubtrahend(Instruction& root, Sketch& /*s*/) {
  return IsSplatOf(root.operand(1), 0) ? root.operand(0) : nullptr;
}

Term NegateInsteadOfSubtract(Instruction& root, Sketch& s) {
  return IsZero(root.operand(0)) ? s.Unary(kNegate, root.operand(1)) : Term();
}

// Whether negating an operand of `x` negates `x`. Integer division fails that at the least value.
bool IsOddInEachOperand(const Instruction& x) {
  return x.Is(kMultiply) || x.Is(kBroadcast) || x.Is(kReshape) ||
         (x.Is(kDivide) && IsFloat(x.element_type()));
}

// -x, if that can be had by leaving out a negate in or just under `x`.
Term WithoutNegation(Instruction* x, Sketch& s, int depth = 3) {
  if (x->Is(kNegate)) return Under(x, kNegate);
  if (depth == 0 || !IsOddInEachOperand(*x) || !IsSingleUse(*x)) return {};
  for (int64_t i = 0; i < x->operand_count(); ++i) {
    const Term positive = WithoutNegation(x->operand(i), s, depth - 1);
    if (!positive) continue;
    if (!IsPlain(*x)) return {};
    Terms operands(x->operands().begin(), x->operands().end());
    operands[i] = positive;
    return s.Like(*x, operands);
  }
  return {};
}

Term NegatedSplat(Instruction* x, Sketch& s) {
  const Literal* splat = SplatOf(x);
  if (splat == nullptr) return {};
  const std::optional<Literal> negated = s.Fold(kNegate, x->element_type(), {splat->ElementAt(0)});
  return negated ? s.Splat(*negated, x->shape().dimensions()) : Term();
}

Term CancelNegations(Instruction& root, Sketch& s) {
  if (IsComplex(root.element_type())) return Under(root.operand(0), kNegate);
  return WithoutNegation(root.operand(0), s);
}

Term SubtractNegatedAddend(Instruction& root, Sketch& s) {
  for (const auto [a, b] : BothOrders(root)) {
    if (const Term positive = WithoutNegation(b, s)) return s.Binary(kSubtract, a, positive);
  }
  return {};
}

Term AddNegatedSubtrahend(Instruction& root, Sketch& s) {
  const Term positive = WithoutNegation(root.operand(1), s);
  return positive ? s.Binary(kAdd, root.operand(0), positive) : Term();
}

Term SwapNegatedDifference(Instruction& root, Sketch& s) {
  const Instruction* difference = As(root.operand(0), kSubtract);
  if (difference == nullptr) return {};
  return s.Binary(kSubtract, difference->operand(1), difference->operand(0));
}

Term NegateConstantFactor(Instruction& root, Sketch& s) {
  const Instruction* product = root.operand(0);
  if (product->operand_count() != 2 || !IsOddInEachOperand(*product) || !IsPlain(*product)) {
    return {};
  }
  if (const Term c = NegatedSplat(product->operand(1), s)) {
    return s.Like(*product, {product->operand(0), c});
  }
  const Term c = NegatedSplat(product->operand(0), s);
  return c ? s.Like(*product, {c, product->operand(1)}) : Term();
}

Term CancelFactorSigns(Instruction& root, Sketch& s) {
  Instruction* a = Under(root.operand(0), kNegate);
  Instruction* b = Under(root.operand(1), kNegate);
  if ((a == nullptr && b == nullptr) || !IsOddInEachOperand(root)) return {};
  const Term lhs = a != nullptr ? a : NegatedSplat(root.operand(0), s);
  const Term rhs = b != nullptr ? b : NegatedSplat(root.operand(1), s);
  return lhs && rhs ? s.Like(root, {lhs, rhs}) : Term();
}

// x + constant, or constant - x.
struct Offset {
  Instruction* x;
  bool negates_x;
  Literal constant;
};

bool HasSplatOperand(const Instruction& x) {
  return SplatOf(x.operand(1)) != nullptr || SplatOf(x.operand(0)) != nullptr;
}

bool IsOffset(Instruction* x) {
  return (x->Is(kAdd) || x->Is(kSubtract)) && HasSplatOperand(*x) && IsPlain(*x);
}

// For an instruction that IsOffset.
std::optional<Offset> AsOffset(const Instruction& sum, Sketch& s) {
  const Literal* rhs = SplatOf(sum.operand(1));
  if (rhs == nullptr) {
    return Offset{sum.operand(1), sum.Is(kSubtract), SplatOf(sum.operand(0))->ElementAt(0)};
  }
  std::optional<Literal> constant = rhs->ElementAt(0);
  if (sum.Is(kSubtract)) constant = s.Fold(kNegate, sum.element_type(), {*constant});
  if (!constant) return std::nullopt;
  return Offset{sum.operand(0), false, *constant};
}

// Programs add a large constant and take it away again in order to round.
bool MayRoundOnPurpose(const Literal& first, const Literal& total) {
  const ElementType type = first.shape().element_type();
  if (!IsFloat(type)) return false;
  constexpr double kLarge = 256;
  const double magnitude = std::abs(first.GetDouble(0));
  return !std::isfinite(total.GetDouble(0)) ||
         (magnitude >= kLarge && std::abs(total.GetDouble(0)) < magnitude);
}

// Whether most digits of `part` would be lost in `total`, as the guard in (1 - p) + 1e-8 would.
bool IsAbsorbed(const Literal& part, const Literal& total) {
  const ElementType type = part.shape().element_type();
  if (!IsFloat(type) || part.GetDouble(0) == 0) return false;
  const double least_share = type == ElementType::kF64 ? 0x1p-26 : 0x1p-10;
  return std::abs(part.GetDouble(0)) < least_share * std::abs(total.GetDouble(0));
}

Term MergeOffsets(Instruction& root, Sketch& s) {
  const auto is_inner = [](Instruction* x) { return IsSingleUse(*x) && IsOffset(x); };
  if (!HasSplatOperand(root) || !(is_inner(root.operand(0)) || is_inner(root.operand(1))))
    return {};
  const std::optional<Offset> outer = AsOffset(root, s);
  const std::optional<Offset> inner = outer ? AsOffset(*outer->x, s) : std::nullopt;
  if (!inner) return {};
  const std::optional<Literal> total = s.Fold(
      outer->negates_x ? kSubtract : kAdd, root.element_type(), {outer->constant, inner->constant});
  if (!total || MayRoundOnPurpose(inner->constant, *total)) return {};
  if (IsAbsorbed(inner->constant, *total) || IsAbsorbed(outer->constant, *total)) return {};
  const Term c = s.Splat(*total, root.shape().dimensions());
  if (outer->negates_x != inner->negates_x) return s.Binary(kSubtract, c, inner->x);
  return s.Binary(kAdd, inner->x, c);
}

Term CancelTerms(Instruction& root, Sketch& s) {
  if (root.Is(kAdd)) {
    for (const auto [a, other] : BothOrders(root)) {
      if (other->Is(kSubtract) && other->operand(1) == a) return Under(other, kSubtract);
    }
    return {};
  }
  Instruction* lhs = root.operand(0);
  Instruction* rhs = root.operand(1);
  if (lhs == rhs) return s.SplatLike(&root, 0);
  if (As(lhs, kAdd) != nullptr && OtherOperand(*lhs, rhs) != nullptr) {
    return OtherOperand(*lhs, rhs);
  }
  if (As(rhs, kAdd) != nullptr && OtherOperand(*rhs, lhs) != nullptr) {
    return s.Unary(kNegate, OtherOperand(*rhs, lhs));
  }
  return Under(rhs, kSubtract) == lhs ? rhs->operand(1) : nullptr;
}

Term FactorOut(Instruction& root, Sketch& s) {
  const Instruction* lhs = AsSingle(root.operand(0), kMultiply);
  const Instruction* rhs = lhs != nullptr ? AsSingle(root.operand(1), kMultiply) : nullptr;
  if (rhs == nullptr) return {};
  for (const auto [a, k] : BothOrders(*lhs)) {
    if (Instruction* b = OtherOperand(*rhs, k)) {
      return s.Binary(kMultiply, s.Binary(root.opcode(), a, b), k);
    }
  }
  return {};
}

Term DropUnitFactor(Instruction& root, Sketch& s) {
  for (const auto [x, factor] : BothOrders(root)) {
    const Literal* splat = SplatOf(factor);
    if (splat == nullptr) continue;
    if (splat->IsAll(1)) return x;
    if (!IsUnsigned(root.element_type()) && splat->IsAll(-1)) return s.Unary(kNegate, x);
  }
  return {};
}

Term AbsorbIntoZero(Instruction& root, Sketch& /*s*/) {
  if (IsZero(root.operand(0))) return root.operand(0);
  return IsZero(root.operand(1)) ? root.operand(1) : nullptr;
}

// x * constant.
struct Scaled {
  Instruction* x;
  Instruction* constant;
};

std::optional<Scaled> AsScaled(Instruction* product) {
  if (AsSingle(product, kMultiply) == nullptr) return std::nullopt;
  for (const auto [x, factor] : BothOrders(*product)) {
    if (SplatOf(factor) != nullptr) return Scaled{x, factor};
  }
  return std::nullopt;
}

// Declines where the product of two floats leaves the normal range, as a scaling in steps may.
Term ProductOfSplats(Instruction* a, Instruction* b, Sketch& s) {
  const ElementType type = a->element_type();
  const std::optional<Literal> product =
      s.Fold(kMultiply, type, {SplatOf(a)->ElementAt(0), SplatOf(b)->ElementAt(0)});
  if (!product || (IsFloat(type) && !IsNormal(type, product->GetDouble(0)))) return {};
  return s.Splat(*product, a->shape().dimensions());
}

// A factor far from 1 may be there to keep a later product in range.
bool MayPreventOverflow(const Scaled& scaled) {
  if (!IsFloat(scaled.constant->element_type())) return false;
  const double magnitude = std::abs(SplatOf(scaled.constant)->GetDouble(0));
  return magnitude < 0x1p-12 || magnitude > 0x1p12;
}

Term MergeFactors(Instruction& root, Sketch& s) {
  for (const auto [first, second] : BothOrders(root)) {
    if (!first->Is(kMultiply) || first == second) continue;
    const bool is_constant = SplatOf(second) != nullptr;
    if (!is_constant && !second->Is(kMultiply)) continue;
    const std::optional<Scaled> a = AsScaled(first);
    const std::optional<Scaled> b = is_constant ? Scaled{nullptr, second} : AsScaled(second);
    if (!a || !b || (!is_constant && (MayPreventOverflow(*a) || MayPreventOverflow(*b)))) continue;
    const Term c = ProductOfSplats(a->constant, b->constant, s);
    if (c) return s.Binary(kMultiply, is_constant ? a->x : s.Binary(kMultiply, a->x, b->x), c);
  }
  return {};
}

Term MergeScalarFactors(Instruction& root, Sketch& s) {
  for (const auto [product, other] : BothOrders(root)) {
    if (!other->Is(kBroadcast) || !product->Is(kMultiply)) continue;
    const std::optional<Scaled> scaled = AsScaled(product);
    if (!scaled || !IsUniform(other) || SplatOf(other) != nullptr) continue;
    const Term factor = s.Binary(kMultiply, s.ScalarOf(other), s.ScalarOf(scaled->constant));
    return s.Binary(kMultiply, scaled->x, s.Fill(factor, root.shape().dimensions()));
  }
  return {};
}

Term SelectInsteadOfMask(Instruction& root, Sketch& s) {
  for (const auto [x, mask] : BothOrders(root)) {
    Instruction* predicate = Under(mask, kConvert);
    if (predicate != nullptr && predicate->element_type() == ElementType::kPred) {
      return s.Select(predicate, x, s.SplatLike(x, 0));
    }
  }
  return {};
}

Term SquareWithoutAbs(Instruction& root, Sketch& s) {
  Instruction* x = root.operand(0) == root.operand(1) ? Under(root.operand(0), kAbs) : nullptr;
  if (x == nullptr || IsComplex(x->element_type())) return {};
  return s.Binary(kMultiply, x, x);
}

Term DropInnerSign(Instruction& root, Sketch& s) {
  Instruction* x = root.operand(0);
  if ((As(x, kNegate) == nullptr && As(x, kAbs) == nullptr) ||
      IsComplex(x->operand(0)->element_type())) {
    return {};
  }
  return s.Like(root, {x->operand(0)});
}

Term DropAbs(Instruction& root, Sketch& /*s*/) {
  Instruction* x = root.operand(0);
  return !IsComplex(x->element_type()) && IsNeverNegative(x) ? x : nullptr;
}

// clang-format off
constexpr Rule kArithmeticRules[] = {
    {"add-neutral", kExact, "x + 0 -> x for integers; x + -0 -> x for floats",
     {kAdd}, kReals, DropNeutralAddend},
    {"subtract-zero", kExact, "x - 0 -> x",
     {kSubtract}, kReals, DropZeroSubtrahend},
    {"add-zero", kRounding, "x + 0 -> x; x - -0 -> x",
     {kAdd, kSubtract}, kInexact, DropZeroTerm},
    {"subtract-from-zero", kRounding, "0 - x -> -x",
     {kSubtract}, kFloats, NegateInsteadOfSubtract},
    {"negate-negate", kExact, "-(-x) -> x, also through products and quotients",
     {kNegate}, kNumbers, CancelNegations},
    {"add-negated", kExact, "a + -b -> a - b, also through products and quotients",
     {kAdd}, kReals, SubtractNegatedAddend},
    {"subtract-negated", kExact, "a - -b -> a + b, also through products and quotients",
     {kSubtract}, kReals, AddNegatedSubtrahend},
    {"negate-difference", kRounding, "-(a - b) -> b - a",
     {kNegate}, kReals, SwapNegatedDifference, kShrinks},
    {"negate-scaled", kExact, "-(x * c) -> x * -c; -(x / c) -> x / -c",
     {kNegate}, kReals, NegateConstantFactor, kShrinks},
    {"multiply-negated", kExact, "-a * -b -> a * b; -a * c -> a * -c; likewise divide",
     {kMultiply, kDivide}, kReals, CancelFactorSigns},
    {"merge-offsets-integer", kExact, "(x + c1) + c2 -> x + (c1 + c2), with any signs, for integers",
     {kAdd, kSubtract}, kIntegers, MergeOffsets},
    {"merge-offsets", kRounding, "(x + c1) + c2 -> x + (c1 + c2), with any signs",
     {kAdd, kSubtract}, kFullFloats, MergeOffsets},
    {"cancel-terms-integer", kExact, "x - x -> 0; (a + b) - a -> b; a + (b - a) -> b, for integers",
     {kAdd, kSubtract}, kIntegers, CancelTerms},
    {"cancel-terms", kUnsafe, "x - x -> 0; (a + b) - a -> b; a + (b - a) -> b",
     {kAdd, kSubtract}, kInexact, CancelTerms},
    {"factor-integer", kExact, "a * k + b * k -> (a + b) * k, for integers",
     {kAdd, kSubtract}, kIntegers, FactorOut, kShrinks},
    {"factor", kUnsafe, "a * k + b * k -> (a + b) * k",
     {kAdd, kSubtract}, kInexact, FactorOut, kShrinks},
    {"multiply-one", kExact, "x * 1 -> x; x * -1 -> -x",
     {kMultiply}, kReals, DropUnitFactor},
    {"multiply-one-complex", kUnsafe, "z * 1 -> z; z * -1 -> -z, for complex numbers",
     {kMultiply}, kComplexes, DropUnitFactor},
    {"multiply-zero-integer", kExact, "x * 0 -> 0, for integers",
     {kMultiply}, kIntegers, AbsorbIntoZero},
    {"multiply-zero", kUnsafe, "x * 0 -> 0",
     {kMultiply}, kInexact, AbsorbIntoZero},
    {"merge-factors-integer", kExact, "(x * c1) * c2 -> x * (c1 * c2), for integers",
     {kMultiply}, kIntegers, MergeFactors},
    {"merge-factors", kRounding, "(x * c1) * c2 -> x * (c1 * c2); (x * c1) * (y * c2) -> (x * y) * (c1 * c2)",
     {kMultiply}, kFullFloats, MergeFactors},
    {"merge-scalar-factors", kRounding, "(x * c) * broadcast(y) -> x * broadcast(y * c), for a scalar y",
     {kMultiply}, kFullFloats, MergeScalarFactors},
    {"multiply-mask", kUnsafe, "x * convert(p) -> select(p, x, 0)",
     {kMultiply}, kFloats, SelectInsteadOfMask},
    {"square-abs", kExact, "abs(x) * abs(x) -> x * x, for real x",
     {kMultiply}, kReals, SquareWithoutAbs},
    {"even-function", kExact, "f(-x) -> f(x); f(abs(x)) -> f(x), for abs, cosine and cosh",
     {kAbs, kCos, kCosh}, kReals, DropInnerSign},
    {"abs-non-negative", kRounding, "abs(x) -> x, if x is never negative",
     {kAbs}, kFloats, DropAbs},
};
// clang-format on

}  // namespace

RuleList ArithmeticRules() { return kArithmeticRules; }

}  // namespace hlo::algsimp
