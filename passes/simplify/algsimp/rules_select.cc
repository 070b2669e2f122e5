// Rules for the operations that choose among their operands: select, maximum, minimum and clamp.

#include "passes/simplify/algsimp/match.h"
#include "passes/simplify/algsimp/range.h"
#include "passes/simplify/algsimp/rule.h"

namespace hlo::algsimp {
namespace {

bool HasFullPredicate(const Instruction& select) {
  return SameDimensions(select.operand(0)->shape(), select.shape());
}

Term SelectByConstant(Instruction& root, Sketch& /*s*/) {
  const Literal* predicate = SplatOf(root.operand(0));
  return predicate != nullptr ? root.operand(predicate->IsAll(1) ? 1 : 2) : nullptr;
}

Term SelectSame(Instruction& root, Sketch& /*s*/) {
  return SameElements(root.operand(1), root.operand(2)) ? root.operand(1) : nullptr;
}

Term SelectByNot(Instruction& root, Sketch& s) {
  Instruction* predicate = Under(root.operand(0), kNot);
  return predicate != nullptr ? s.Select(predicate, root.operand(2), root.operand(1)) : Term();
}

Term SelectNested(Instruction& root, Sketch& s) {
  Instruction* predicate = root.operand(0);
  if (Under(root.operand(1), kSelect) == predicate) {
    return s.Select(predicate, root.operand(1)->operand(1), root.operand(2));
  }
  if (Under(root.operand(2), kSelect) == predicate) {
    return s.Select(predicate, root.operand(1), root.operand(2)->operand(2));
  }
  return {};
}

Term SelectOneOrZero(Instruction& root, Sketch& s) {
  if (!IsSplatOf(root.operand(1), 1) || !IsSplatOf(root.operand(2), 0)) return {};
  return HasFullPredicate(root) ? s.Convert(root.operand(0), root.element_type()) : Term();
}

Term SelectAsLogic(Instruction& root, Sketch& s) {
  if (!HasFullPredicate(root)) return {};
  Instruction* p = root.operand(0);
  Instruction* a = root.operand(1);
  Instruction* b = root.operand(2);
  if (IsZero(a) && IsAllOnes(b)) return s.Unary(kNot, p);
  if (IsZero(b) || b == p) return s.Binary(kAnd, p, a);
  if (IsAllOnes(a) || a == p) return s.Binary(kOr, p, b);
  return {};
}

Term SelectAsExtremum(Instruction& root, Sketch& s) {
  const Instruction* test = As(root.operand(0), kCompare);
  Instruction* a = root.operand(1);
  Instruction* b = root.operand(2);
  if (test == nullptr || OtherOperand(*test, a) != b || test->Has(attr::kComparisonType)) return {};
  const Direction direction = test->Get(attr::kDirection);
  if (direction == Direction::kEq) return b;
  if (direction == Direction::kNe) return a;
  const bool prefers_greater = direction == Direction::kGt || direction == Direction::kGe;
  return s.Binary(prefers_greater == (test->operand(0) == a) ? kMaximum : kMinimum, a, b);
}

Term SelectByScalar(Instruction& root, Sketch& s) {
  Instruction* predicate = Under(root.operand(0), kBroadcast);
  if (predicate == nullptr || predicate->shape().rank() != 0) return {};
  return s.Select(predicate, root.operand(1), root.operand(2));
}

Term DropIdleExtremum(Instruction& root, Sketch& /*s*/) {
  for (const auto [x, other] : BothOrders(root)) {
    if (x == other || IsIdentityOf(root.opcode(), other)) return x;
  }
  return {};
}

Term DropRepeatedExtremum(Instruction& root, Sketch& /*s*/) {
  for (const auto [inner, y] : BothOrders(root)) {
    if (As(inner, root.opcode()) == nullptr) continue;
    if (SameElements(inner->operand(0), y) || SameElements(inner->operand(1), y)) return inner;
  }
  return {};
}

Term ExtremumOfRanges(Instruction& root, Sketch& /*s*/) {
  const Range a = RangeOf(root.operand(0));
  const Range b = RangeOf(root.operand(1));
  if (a.high > b.low && b.high > a.low) return {};
  return root.operand((a.high <= b.low) == root.Is(kMaximum) ? 1 : 0);
}

bool AreOrderedSplats(Instruction* low, Instruction* high) {
  const Literal* a = SplatOf(low);
  const Literal* b = SplatOf(high);
  if (a == nullptr || b == nullptr) return false;
  if (IsFloat(low->element_type())) {
    return a->GetDouble(0) < b->GetDouble(0) || SameElements(low, high);  // +0 is above -0.
  }
  return IntegerAt(*a, 0) <= IntegerAt(*b, 0);
}

Term ContractClamp(Instruction& root, Sketch& s) {
  const bool is_upper = root.Is(kMinimum);
  for (const auto [inner, outer_bound] : BothOrders(root)) {
    if (As(inner, is_upper ? kMaximum : kMinimum) == nullptr) continue;
    for (const auto [x, inner_bound] : BothOrders(*inner)) {
      Instruction* low = is_upper ? inner_bound : outer_bound;
      Instruction* high = is_upper ? outer_bound : inner_bound;
      if (AreOrderedSplats(low, high)) return s.Add({kClamp, root.shape().Plain(), {low, x, high}});
    }
  }
  return {};
}

Term DropRepeatedClamp(Instruction& root, Sketch& /*s*/) {
  Instruction* inner = As(root.operand(1), kClamp);
  if (inner == nullptr || !SameElements(inner->operand(0), root.operand(0))) return {};
  return SameElements(inner->operand(2), root.operand(2)) ? inner : nullptr;
}

Term DropIdleClamp(Instruction& root, Sketch& /*s*/) {
  const Range inside = {RangeOf(root.operand(0)).high, RangeOf(root.operand(2)).low};
  return inside.Contains(RangeOf(root.operand(1))) ? root.operand(1) : nullptr;
}

Term HoistMonotoneFunction(Instruction& root, Sketch& s) {
  const Instruction* a = root.operand(0);
  if (!a->Is(kTanh) && !a->Is(kErf) && !a->Is(kLogistic) && !a->Is(kCbrt)) return {};
  const Instruction* b = As(root.operand(1), a->opcode());
  if (b == nullptr || !IsPlain(*a) || a->attributes() != b->attributes()) return {};
  return s.Like(*a, {s.Binary(root.opcode(), a->operand(0), b->operand(0))});
}

// clang-format off
constexpr Rule kSelectRules[] = {
    {"select-constant", kExact, "select(true, a, b) -> a; select(false, a, b) -> b",
     {kSelect}, kAnyType, SelectByConstant},
    {"select-same", kExact, "select(p, a, a) -> a",
     {kSelect}, kAnyType, SelectSame},
    {"select-not", kExact, "select(not(p), a, b) -> select(p, b, a)",
     {kSelect}, kAnyType, SelectByNot},
    {"select-nested", kExact, "select(p, select(p, a, b), c) -> select(p, a, c), and mirrored",
     {kSelect}, kAnyType, SelectNested},
    {"select-one-zero", kExact, "select(p, 1, 0) -> convert(p)",
     {kSelect}, kPreds | kReals, SelectOneOrZero},
    {"select-logic", kExact, "select(p, q, false) -> and(p, q); select(p, true, q) -> or(p, q); select(p, false, true) -> not(p)",
     {kSelect}, kPreds, SelectAsLogic},
    {"select-extremum", kExact, "select(a > b, a, b) -> max(a, b); select(a == b, a, b) -> b; and so on, for integers",
     {kSelect}, kBits, SelectAsExtremum},
    {"select-scalar", kExact, "select(broadcast(p), a, b) -> select(p, a, b), for a scalar p",
     {kSelect}, kAnyType, SelectByScalar},
    {"extremum-idle", kExact, "max(x, x) -> x; max(x, lowest) -> x; likewise min",
     {kMaximum, kMinimum}, kPreds | kReals, DropIdleExtremum},
    {"extremum-repeated", kExact, "max(max(x, y), y) -> max(x, y); likewise min",
     {kMaximum, kMinimum}, kPreds | kReals, DropRepeatedExtremum},
    {"extremum-ranges", kExact, "max(a, b) -> a or b, for integers whose ranges decide it; likewise min",
     {kMaximum, kMinimum}, kIntegers, ExtremumOfRanges},
    {"extremum-monotone", kRounding, "max(f(a), f(b)) -> f(max(a, b)), for tanh, erf, logistic and cbrt; likewise min",
     {kMaximum, kMinimum}, kFloats, HoistMonotoneFunction, kShrinks},
    {"clamp", kExact, "min(max(x, c1), c2) -> clamp(c1, x, c2), in either order, if c1 <= c2",
     {kMaximum, kMinimum}, kReals, ContractClamp, kShrinks},
    {"clamp-twice", kExact, "clamp(a, clamp(a, x, b), b) -> clamp(a, x, b)",
     {kClamp}, kReals, DropRepeatedClamp},
    {"clamp-ranges", kExact, "clamp(a, x, b) -> x, for integers whose ranges decide it",
     {kClamp}, kIntegers, DropIdleClamp},
};
// clang-format on

}  // namespace

RuleList SelectRules() { return kSelectRules; }

}  // namespace hlo::algsimp
