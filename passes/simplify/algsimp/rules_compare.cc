// Rules for compare.

#include <algorithm>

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

// With the comparison type of `model`.
Value CompareLike(const Instruction& model, Orderings true_for, const Value& a, const Value& b) {
  return Compare(DirectionOf(true_for), a, b, model.Get(attr::kComparisonType));
}

// If the operands of the compare `root` match `a` and `b` in some order: when it is true, as seen
// from `a`. Otherwise the empty set.
template <typename A, typename B>
Orderings Compares(Instruction& root, A&& a, B&& b) {
  const auto first = m::AsPattern(std::forward<A>(a));
  const auto second = m::AsPattern(std::forward<B>(b));
  if (Is(root, m::Compare(first, second))) return TrueFor(root);
  return Is(root, m::Compare(second, first)) ? Mirrored(TrueFor(root)) : 0;
}

// The constant result, if `possible` settles it.
Value Decide(Instruction& root, Orderings true_for, Orderings possible) {
  if ((possible & true_for) == 0) return SplatLike(&root, 0);
  return (possible & ~true_for) == 0 ? SplatLike(&root, 1) : Value();
}

Value CompareWithSelf(Instruction& root) {
  if (root.operand(0) != root.operand(1)) return {};
  const bool is_strict = TrueFor(root) == kBelow || TrueFor(root) == kAbove;
  return is_strict || IsTotallyOrdered(root) ? Decide(root, TrueFor(root), kEqual) : Value();
}

Value CompareRanges(Instruction& root) {
  if (!HasDefaultOrder(root)) return {};
  const Range a = RangeOf(root.operand(0));
  const Range b = RangeOf(root.operand(1));
  return Decide(root, TrueFor(root),
                (a.low < b.high ? kBelow : 0) | (a.high > b.low ? kAbove : 0) |
                    (a.low <= b.high && b.low <= a.high ? kEqual : 0));
}

bool TestsSignOfNonNegative(Instruction& root, Orderings true_for) {
  Capture x;
  return Compares(root, x, Zero()) == true_for && HasDefaultOrder(root) && IsNeverNegative(*x);
}

Value NeverBelowZero(Instruction& root) {
  return TestsSignOfNonNegative(root, kBelow) ? SplatLike(&root, 0) : Value();
}

Value AlwaysAtLeastZero(Instruction& root) {
  return TestsSignOfNonNegative(root, kAbove | kEqual) ? SplatLike(&root, 1) : Value();
}

// One side is `a` where `p` is true and `b` elsewhere, or 1 and 0 if it is no select.
Value CompareTwoValued(Instruction& root) {
  Capture p, a, b, c;
  const auto predicate = m::Both(
      m::If([&root](const Instruction& x) { return Compatible(x.shape(), root.shape()); }), p);
  const auto choice = m::Either(m::Convert(predicate), m::Select(predicate, Known(a), Known(b)));
  const Orderings true_for = Compares(root, m::Either(predicate, choice), Known(c));
  if (true_for == 0) return {};
  const auto result_for = [&](const Capture& chosen, int otherwise) {
    const Value x = chosen.get() != nullptr ? ScalarOf(chosen.get()) : otherwise;
    return Fold(CompareLike(root, true_for, x, ScalarOf(c.get())));
  };
  const Value if_true = result_for(a, 1);
  const Value if_false = result_for(b, 0);
  if (if_true.is_null() || if_false.is_null()) return {};
  if (NumberIn(if_true) == NumberIn(if_false)) return SplatLike(&root, if_true);
  return NumberIn(if_true) != 0 ? p : !p;
}

Value CompareExtremum(Instruction& root) {
  for (const Opcode extremum : {kMaximum, kMinimum}) {
    Capture a, b;
    const Orderings beyond = extremum == kMaximum ? kAbove : kBelow;
    if (Compares(root, m::Op{extremum}(a, b), a) == beyond && HasDefaultOrder(root)) {
      return CompareLike(root, beyond, b, a);
    }
  }
  return {};
}

Value InvertCompare(Instruction& root) {
  Capture a, b;
  if (!Is(root, m::Not(m::Compare(a, b)))) return {};
  const Instruction& compare = *root.operand(0);
  const Orderings inverse = kAllOrderings & ~TrueFor(compare);
  if (inverse != Mirrored(inverse) && !IsTotallyOrdered(compare)) return {};
  return CompareLike(compare, inverse, a, b);
}

// Whether the two operands of `root` compare one integer `x` with `a` and `b`, in its default
// order.
bool TestsOneInteger(Instruction& root, Capture& x, Capture& a, Capture& b) {
  return Is(root, m::Op{root.opcode()}(m::Compare(x, a), m::Compare(x, b))) &&
         IsInteger(x->element_type()) && HasDefaultOrder(*root.operand(0)) &&
         HasDefaultOrder(*root.operand(1));
}

Value MergeCompares(Instruction& root) {
  Capture x, a, b;
  if (!TestsOneInteger(root, x, a, b) || !SameElements(a.get(), b.get())) return {};
  const Orderings first = TrueFor(*root.operand(0));
  const Orderings second = TrueFor(*root.operand(1));
  const Orderings merged = root.Is(kAnd) ? first & second : first | second;
  if (merged == 0 || merged == kAllOrderings) return Decide(root, merged, kAllOrderings);
  if (merged == first || merged == second) return root.operand(merged == first ? 0 : 1);
  return CompareLike(*root.operand(0), merged, x, a);
}

Value KeepDecisiveBound(Instruction& root) {
  Capture x, a, b;
  if (!TestsOneInteger(root, x, a, b) || !IsSplat(*a) || !IsSplat(*b)) return {};
  const Orderings direction = TrueFor(*root.operand(0));
  if (direction != TrueFor(*root.operand(1)) || direction == Mirrored(direction)) return {};
  const bool a_is_lower = IntegerAt(*SplatOf(*a), 0) < IntegerAt(*SplatOf(*b), 0);
  const bool a_is_stricter = a_is_lower == ((direction & kBelow) != 0);
  return root.operand(a_is_stricter == root.Is(kAnd) ? 0 : 1);
}

// clang-format off
constexpr Rule kCompareRules[] = {
    {"compare-self", kExact, "x < x -> false; x == x -> true unless x can be NaN; and so on",
     {kCompare}, {}, kPreds | kReals, CompareWithSelf},
    {"compare-ranges", kExact, "a < b -> true or false, for integers whose ranges decide it",
     {kCompare}, kAnyOperands, kIntegers, CompareRanges},
    {"never-below-zero", kExact, "x < 0 -> false, if x is never negative",
     {kCompare}, kTrivialConstant, kFloats, NeverBelowZero},
    {"at-least-zero", kUnsafe, "x >= 0 -> true, if x is never negative",
     {kCompare}, kTrivialConstant, kFloats, AlwaysAtLeastZero},
    {"compare-two-valued", kExact, "p == true -> p; select(p, c1, c2) < c3 -> p, not(p) or a constant; likewise convert(p)",
     {kCompare}, {kConstant}, kPreds | kReals, CompareTwoValued},
    {"compare-extremum", kExact, "max(a, b) > a -> b > a; min(a, b) < a -> b < a",
     {kCompare}, {kMaximum, kMinimum}, kReals, CompareExtremum},
    {"not-compare", kExact, "not(a == b) -> a != b; not(a < b) -> a >= b unless one can be NaN",
     {kNot}, {kCompare}, kPreds, InvertCompare, kShrinks},
    {"merge-compares", kExact, "and(a < b, a != b) -> a < b; or(a < b, a == b) -> a <= b; and so on, for integers",
     {kAnd, kOr}, {kCompare}, kPreds, MergeCompares},
    {"decisive-bound", kExact, "and(x < c1, x < c2) -> x < min(c1, c2); likewise or and >, for integers",
     {kAnd, kOr}, {kCompare}, kPreds, KeepDecisiveBound},
};
// clang-format on

}  // namespace

RuleList CompareRules() { return kCompareRules; }

}  // namespace hlo::algsimp
