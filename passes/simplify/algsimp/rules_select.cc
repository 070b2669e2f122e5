// Rules for the operations that choose among their operands: select, maximum, minimum and clamp.

#include "passes/simplify/algsimp/range.h"
#include "passes/simplify/algsimp/rule.h"

namespace hlo::algsimp {
namespace {

bool HasFullPredicate(const Instruction& select) {
  return SameDimensions(select.operand(0)->shape(), select.shape());
}

Value SelectByConstant(Instruction& root) {
  const Literal* predicate = SplatOf(*root.operand(0));
  return predicate != nullptr ? root.operand(predicate->IsAll(1) ? 1 : 2) : nullptr;
}

Value SelectSame(Instruction& root) {
  return SameElements(root.operand(1), root.operand(2)) ? root.operand(1) : nullptr;
}

Value SelectByNot(Instruction& root) {
  Capture p, a, b;
  return Is(root, m::Select(m::Not(p), a, b)) ? Like(root, {p, b, a}) : Value();
}

Value SelectNested(Instruction& root) {
  Capture p, a, b;
  const bool is_nested = Is(root, m::Select(p, m::Select(p, a, m::Any()), b)) ||
                         Is(root, m::Select(p, a, m::Select(p, m::Any(), b)));
  return is_nested ? Like(root, {p, a, b}) : Value();
}

Value SelectOneOrZero(Instruction& root) {
  Capture p;
  if (!Is(root, m::Select(p, m::Splat(1), m::Splat(0))) || !HasFullPredicate(root)) return {};
  return Convert(p, root.element_type());
}

Value SelectAsLogic(Instruction& root) {
  Capture p, q;
  if (!HasFullPredicate(root)) return {};
  if (Is(root, m::Select(p, m::Splat(0), m::Splat(1)))) return !p;
  if (Is(root, m::Select(p, q, m::Either(m::Splat(0), p)))) return p & q;
  return Is(root, m::Select(p, m::Either(m::Splat(1), p), q)) ? p | q : Value();
}

Value SelectAsExtremum(Instruction& root) {
  Capture a, b;
  if (!Is(root, m::Select(m::Either(m::Compare(a, b), m::Compare(b, a)), a, b))) return {};
  const Instruction& test = *root.operand(0);
  if (test.Has(attr::kComparisonType)) return {};
  const Direction direction = test.Get(attr::kDirection);
  if (direction == Direction::kEq) return b;
  if (direction == Direction::kNe) return a;
  const bool prefers_greater = direction == Direction::kGt || direction == Direction::kGe;
  return prefers_greater == (test.operand(0) == a.get()) ? Max(a, b) : Min(a, b);
}

Value SelectByScalar(Instruction& root) {
  Capture p, a, b;
  if (!Is(root, m::Select(m::Broadcast(p), a, b))) return {};
  return p->shape().rank() == 0 ? Like(root, {p, a, b}) : Value();
}

Value DropIdleExtremum(Instruction& root) {
  Capture x;
  const auto identity =
      m::If([&root](const Instruction& c) { return IsIdentityOf(root.opcode(), c); });
  return Is(root, m::Op{root.opcode()}(x, m::Either(x, identity))) ? x : Value();
}

Value DropRepeatedExtremum(Instruction& root) {
  Capture inner, y;
  const m::Op extremum{root.opcode()};
  const auto same_as_y = m::If([&y](const Instruction& x) { return SameElements(&x, y.get()); });
  return Is(root, extremum(m::Both(inner, extremum(m::Any(), y)), same_as_y)) ? inner : Value();
}

Value ExtremumOfRanges(Instruction& root) {
  const Range a = RangeOf(root.operand(0));
  const Range b = RangeOf(root.operand(1));
  if (a.high > b.low && b.high > a.low) return {};
  return root.operand((a.high <= b.low) == root.Is(kMaximum) ? 1 : 0);
}

// Equal floats may be +0 and -0, which are out of order.
bool AreOrderedSplats(const Instruction& low, const Instruction& high) {
  const Literal& a = *SplatOf(low);
  const Literal& b = *SplatOf(high);
  if (!IsFloat(low.element_type())) return IntegerAt(a, 0) <= IntegerAt(b, 0);
  return a.GetDouble(0) < b.GetDouble(0) || SameElements(&low, &high);
}

Value ContractClamp(Instruction& root) {
  Capture x, low, high;
  const bool is_clamp = Is(root, m::Minimum(m::Maximum(x, Known(low)), Known(high))) ||
                        Is(root, m::Maximum(m::Minimum(x, Known(high)), Known(low)));
  return is_clamp && AreOrderedSplats(*low, *high) ? Apply(kClamp, {low, x, high}) : Value();
}

Value DropRepeatedClamp(Instruction& root) {
  Instruction* inner = As(root.operand(1), kClamp);
  if (inner == nullptr || !SameElements(inner->operand(0), root.operand(0))) return {};
  return SameElements(inner->operand(2), root.operand(2)) ? inner : nullptr;
}

Value DropIdleClamp(Instruction& root) {
  const Range inside = {RangeOf(root.operand(0)).high, RangeOf(root.operand(2)).low};
  return inside.Contains(RangeOf(root.operand(1))) ? root.operand(1) : nullptr;
}

constexpr OpcodeSet kMonotone = {kTanh, kErf, kLogistic, kCbrt};

Value HoistMonotoneFunction(Instruction& root) {
  Capture a, b;
  const Instruction& model = *root.operand(0);
  const m::Op f{model.opcode()};
  if (!kMonotone.Contains(f.opcode) || !Is(root, m::Op{root.opcode()}(f(a), f(b)))) return {};
  return model.attributes() == root.operand(1)->attributes() ? Like(model, {Like(root, {a, b})})
                                                             : Value();
}

// clang-format off
constexpr Rule kSelectRules[] = {
    {"select-constant", kExact, "select(true, a, b) -> a; select(false, a, b) -> b",
     {kSelect}, {kConstant}, kAnyType, SelectByConstant},
    {"select-same", kExact, "select(p, a, a) -> a",
     {kSelect}, {kConstant}, kAnyType, SelectSame},
    {"select-not", kExact, "select(not(p), a, b) -> select(p, b, a)",
     {kSelect}, {kNot}, kAnyType, SelectByNot},
    {"select-nested", kExact, "select(p, select(p, a, b), c) -> select(p, a, c), and mirrored",
     {kSelect}, {kSelect}, kAnyType, SelectNested},
    {"select-one-zero", kExact, "select(p, 1, 0) -> convert(p)",
     {kSelect}, kTrivialConstant, kPreds | kReals, SelectOneOrZero},
    {"select-logic", kExact, "select(p, q, false) -> and(p, q); select(p, true, q) -> or(p, q); select(p, false, true) -> not(p)",
     {kSelect}, kAnyOperands, kPreds, SelectAsLogic},
    {"select-extremum", kExact, "select(a > b, a, b) -> max(a, b); select(a == b, a, b) -> b; and so on, for integers",
     {kSelect}, {kCompare}, kBits, SelectAsExtremum},
    {"select-scalar", kExact, "select(broadcast(p), a, b) -> select(p, a, b), for a scalar p",
     {kSelect}, {kBroadcast, kConstant}, kAnyType, SelectByScalar},
    {"extremum-idle", kExact, "max(x, x) -> x; max(x, lowest) -> x; likewise min",
     {kMaximum, kMinimum}, {kConstant}, kPreds | kReals, DropIdleExtremum},
    {"extremum-repeated", kExact, "max(max(x, y), y) -> max(x, y); likewise min",
     {kMaximum, kMinimum}, {kMaximum, kMinimum}, kPreds | kReals, DropRepeatedExtremum},
    {"extremum-ranges", kExact, "max(a, b) -> a or b, for integers whose ranges decide it; likewise min",
     {kMaximum, kMinimum}, kAnyOperands, kIntegers, ExtremumOfRanges},
    {"extremum-monotone", kRounding, "max(f(a), f(b)) -> f(max(a, b)), for tanh, erf, logistic and cbrt; likewise min",
     {kMaximum, kMinimum}, Operands(kMonotone), kFloats, HoistMonotoneFunction, kShrinks},
    {"clamp", kExact, "min(max(x, c1), c2) -> clamp(c1, x, c2), in either order, if c1 <= c2",
     {kMaximum, kMinimum}, {kMaximum, kMinimum}, kReals, ContractClamp, kShrinks},
    {"clamp-twice", kExact, "clamp(a, clamp(a, x, b), b) -> clamp(a, x, b)",
     {kClamp}, {kClamp}, kReals, DropRepeatedClamp},
    {"clamp-ranges", kExact, "clamp(a, x, b) -> x, for integers whose ranges decide it",
     {kClamp}, kAnyOperands, kIntegers, DropIdleClamp},
};
// clang-format on

}  // namespace

RuleList SelectRules() { return kSelectRules; }

}  // namespace hlo::algsimp
