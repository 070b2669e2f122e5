// Rules for compare.

#include <algorithm>
#include <optional>

#include "passes/simplify/algsimp/match.h"
#include "passes/simplify/algsimp/range.h"
#include "passes/simplify/algsimp/rule.h"

namespace hlo::algsimp {
namespace {

// A direction as the set of orderings for which it is true.
using Orderings = uint8_t;
constexpr Orderings kBelow = 1;
constexpr Orderings kEqual = 2;
constexpr Orderings kAbove = 4;
constexpr Orderings kAllOrderings = kBelow | kEqual | kAbove;

// By Direction.
constexpr Orderings kTrueFor[] = {kEqual, kBelow | kAbove, kAbove | kEqual,
                                  kAbove, kBelow | kEqual, kBelow};

Orderings TrueFor(const Instruction& compare) {
  return kTrueFor[static_cast<size_t>(compare.Get(attr::kDirection))];
}

// The set is neither empty nor full.
Direction DirectionOf(Orderings orderings) {
  return static_cast<Direction>(std::find(std::begin(kTrueFor), std::end(kTrueFor), orderings) -
                                std::begin(kTrueFor));
}

Orderings Mirrored(Orderings orderings) {
  return (orderings & kEqual) | ((orderings & kBelow) != 0 ? kAbove : 0) |
         ((orderings & kAbove) != 0 ? kBelow : 0);
}

// As seen from operand `x`.
Orderings TrueFor(const Instruction& compare, const Instruction* x) {
  return compare.operand(0) == x ? TrueFor(compare) : Mirrored(TrueFor(compare));
}

bool HasDefaultOrder(const Instruction& compare) {
  const ComparisonType type = compare.Get(attr::kComparisonType);
  return type == ComparisonType::kDefault ||
         type == DefaultComparisonType(compare.operand(0)->element_type());
}

// Whether any two values are below, equal to or above each other, as a NaN is not.
bool IsTotallyOrdered(const Instruction& compare) {
  return IsIn(compare.operand(0)->element_type(), kBits) ||
         compare.Get(attr::kComparisonType) == ComparisonType::kTotalOrder;
}

// The constant result, if `possible` settles it.
Term Decide(Instruction& root, Orderings true_for, Orderings possible, Sketch& s) {
  if ((possible & true_for) == 0) return s.SplatLike(&root, 0);
  return (possible & ~true_for) == 0 ? s.SplatLike(&root, 1) : Term();
}

Term CompareWithSelf(Instruction& root, Sketch& s) {
  if (root.operand(0) != root.operand(1)) return {};
  const bool is_strict = TrueFor(root) == kBelow || TrueFor(root) == kAbove;
  return is_strict || IsTotallyOrdered(root) ? Decide(root, TrueFor(root), kEqual, s) : Term();
}

Orderings PossibleOrderings(const Range& a, const Range& b) {
  return (a.low < b.high ? kBelow : 0) | (a.high > b.low ? kAbove : 0) |
         (a.low <= b.high && b.low <= a.high ? kEqual : 0);
}

Term CompareRanges(Instruction& root, Sketch& s) {
  if (!HasDefaultOrder(root)) return {};
  const Orderings possible = PossibleOrderings(RangeOf(root.operand(0)), RangeOf(root.operand(1)));
  return Decide(root, TrueFor(root), possible, s);
}

// The direction in which `root` compares a float that is never negative with zero; else empty.
Orderings SignTestOfNonNegative(Instruction& root) {
  for (const auto [x, zero] : BothOrders(root)) {
    if (IsZero(zero) && HasDefaultOrder(root) && IsNeverNegative(x)) return TrueFor(root, x);
  }
  return 0;
}

Term NeverBelowZero(Instruction& root, Sketch& s) {
  return SignTestOfNonNegative(root) == kBelow ? s.SplatLike(&root, 0) : Term();
}

Term AlwaysAtLeastZero(Instruction& root, Sketch& s) {
  return SignTestOfNonNegative(root) == (kAbove | kEqual) ? s.SplatLike(&root, 1) : Term();
}

// One of two constants, chosen by a predicate of the same sizes.
struct TwoValued {
  Instruction* predicate;
  Literal if_true;
  Literal if_false;
};

std::optional<TwoValued> AsTwoValued(Instruction* x) {
  const ElementType type = x->element_type();
  Instruction* predicate = type == ElementType::kPred ? x : Under(x, kConvert);
  if (predicate != nullptr && predicate->element_type() == ElementType::kPred) {
    return TwoValued{predicate, Literal::Scalar(type, 1), Literal::Scalar(type, 0)};
  }
  if (As(x, kSelect) == nullptr || !SameDimensions(x->operand(0)->shape(), x->shape())) return {};
  const Literal* if_true = SplatOf(x->operand(1));
  const Literal* if_false = SplatOf(x->operand(2));
  if (if_true == nullptr || if_false == nullptr) return {};
  return TwoValued{x->operand(0), if_true->ElementAt(0), if_false->ElementAt(0)};
}

Term CompareTwoValued(Instruction& root, Sketch& s) {
  for (const auto [x, c] : BothOrders(root)) {
    const Literal* bound = SplatOf(c);
    const std::optional<TwoValued> choice = bound != nullptr ? AsTwoValued(x) : std::nullopt;
    if (!choice) continue;
    const Attributes test = root.attributes().With(attr::kDirection, DirectionOf(TrueFor(root, x)));
    const auto result_for = [&](const Literal& value) {
      return s.Fold(kCompare, ElementType::kPred, {value, bound->ElementAt(0)}, test);
    };
    const std::optional<Literal> if_true = result_for(choice->if_true);
    const std::optional<Literal> if_false = result_for(choice->if_false);
    if (!if_true || !if_false) return {};
    if (if_true->IsIdentical(*if_false)) return s.Splat(*if_true, root.shape().dimensions());
    return if_true->IsAll(1) ? choice->predicate : s.Unary(kNot, choice->predicate);
  }
  return {};
}

Term CompareExtremum(Instruction& root, Sketch& s) {
  for (const auto [extremum, a] : BothOrders(root)) {
    if (As(extremum, kMaximum) == nullptr && As(extremum, kMinimum) == nullptr) continue;
    const Orderings beyond = extremum->Is(kMaximum) ? kAbove : kBelow;
    Instruction* b = OtherOperand(*extremum, a);
    if (b == nullptr || TrueFor(root, extremum) != beyond || !HasDefaultOrder(root)) continue;
    return s.Compare(root, DirectionOf(beyond), b, a);
  }
  return {};
}

Term InvertCompare(Instruction& root, Sketch& s) {
  const Instruction* compare = As(root.operand(0), kCompare);
  if (compare == nullptr) return {};
  const Orderings inverse = kAllOrderings & ~TrueFor(*compare);
  if (inverse != Mirrored(inverse) && !IsTotallyOrdered(*compare)) return {};
  return s.Compare(*compare, DirectionOf(inverse), compare->operand(0), compare->operand(1));
}

// The two compares under `root`, if both test one integer value in its default order.
std::optional<OperandPair> TestsOfOneInteger(const Instruction& root) {
  Instruction* a = As(root.operand(0), kCompare);
  Instruction* b = a != nullptr ? As(root.operand(1), kCompare) : nullptr;
  if (b == nullptr || a->operand(0) != b->operand(0)) return {};
  if (!IsInteger(a->operand(0)->element_type())) return {};
  if (!HasDefaultOrder(*a) || !HasDefaultOrder(*b)) return {};
  return OperandPair{a, b};
}

Term MergeCompares(Instruction& root, Sketch& s) {
  const std::optional<OperandPair> tests = TestsOfOneInteger(root);
  if (!tests) return {};
  const auto [a, b] = *tests;
  if (!SameElements(a->operand(1), b->operand(1))) return {};
  const Orderings merged = root.Is(kAnd) ? TrueFor(*a) & TrueFor(*b) : TrueFor(*a) | TrueFor(*b);
  if (const Term constant = Decide(root, merged, kAllOrderings, s)) return constant;
  if (merged == TrueFor(*a)) return a;
  if (merged == TrueFor(*b)) return b;
  return s.Compare(*a, DirectionOf(merged), a->operand(0), a->operand(1));
}

Term KeepDecisiveBound(Instruction& root, Sketch& /*s*/) {
  const std::optional<OperandPair> tests = TestsOfOneInteger(root);
  if (!tests) return {};
  const auto [a, b] = *tests;
  const Literal* bound_a = SplatOf(a->operand(1));
  const Literal* bound_b = SplatOf(b->operand(1));
  const Orderings direction = TrueFor(*a);
  if (bound_a == nullptr || bound_b == nullptr || direction != TrueFor(*b) ||
      direction == Mirrored(direction)) {
    return {};
  }
  const bool a_is_lower = IntegerAt(*bound_a, 0) < IntegerAt(*bound_b, 0);
  const bool a_is_stricter = a_is_lower == ((direction & kBelow) != 0);
  return a_is_stricter == root.Is(kAnd) ? a : b;
}

// clang-format off
constexpr Rule kCompareRules[] = {
    {"compare-self", kExact, "x < x -> false; x == x -> true unless x can be NaN; and so on",
     {kCompare}, kPreds | kReals, CompareWithSelf},
    {"compare-ranges", kExact, "a < b -> true or false, for integers whose ranges decide it",
     {kCompare}, kIntegers, CompareRanges},
    {"never-below-zero", kExact, "x < 0 -> false, if x is never negative",
     {kCompare}, kFloats, NeverBelowZero},
    {"at-least-zero", kUnsafe, "x >= 0 -> true, if x is never negative",
     {kCompare}, kFloats, AlwaysAtLeastZero},
    {"compare-two-valued", kExact, "p == true -> p; select(p, c1, c2) < c3 -> p, not(p) or a constant; likewise convert(p)",
     {kCompare}, kPreds | kReals, CompareTwoValued},
    {"compare-extremum", kExact, "max(a, b) > a -> b > a; min(a, b) < a -> b < a",
     {kCompare}, kReals, CompareExtremum},
    {"not-compare", kExact, "not(a == b) -> a != b; not(a < b) -> a >= b unless one can be NaN",
     {kNot}, kPreds, InvertCompare, kShrinks},
    {"merge-compares", kExact, "and(a < b, a != b) -> a < b; or(a < b, a == b) -> a <= b; and so on, for integers",
     {kAnd, kOr}, kPreds, MergeCompares},
    {"decisive-bound", kExact, "and(x < c1, x < c2) -> x < min(c1, c2); likewise or and >, for integers",
     {kAnd, kOr}, kPreds, KeepDecisiveBound},
};
// clang-format on

}  // namespace

RuleList CompareRules() { return kCompareRules; }

}  // namespace hlo::algsimp
