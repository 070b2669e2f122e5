// Rules for and, or, xor, not and the shifts.

#include "passes/simplify/algsimp/match.h"
#include "passes/simplify/algsimp/rule.h"

namespace hlo::algsimp {
namespace {

Opcode DualOf(Opcode opcode) { return opcode == kAnd ? kOr : kAnd; }

Term FoldBitwiseConstant(Instruction& root, Sketch& s) {
  for (const auto [x, c] : BothOrders(root)) {
    if (SplatOf(c) == nullptr) continue;
    if (IsZero(c)) return root.Is(kAnd) ? c : x;
    if (!IsAllOnes(c)) continue;
    if (root.Is(kXor)) return s.Unary(kNot, x);
    return root.Is(kAnd) ? x : c;
  }
  return {};
}

Term FoldBitwiseSelf(Instruction& root, Sketch& s) {
  if (root.operand(0) != root.operand(1)) return {};
  return root.Is(kXor) ? s.SplatLike(&root, 0) : root.operand(0);
}

Term FoldBitwiseComplement(Instruction& root, Sketch& s) {
  for (const auto [x, other] : BothOrders(root)) {
    if (Under(other, kNot) != x) continue;
    return s.Splat(Literal::IntScalar(root.element_type(), root.Is(kAnd) ? 0 : -1),
                   root.shape().dimensions());
  }
  return {};
}

Term AbsorbRepeatedOperand(Instruction& root, Sketch& /*s*/) {
  for (const auto [x, inner] : BothOrders(root)) {
    if (!(inner->Is(kAnd) || inner->Is(kOr)) || OtherOperand(*inner, x) == nullptr) continue;
    if (IsPlain(*inner)) return inner->Is(root.opcode()) ? inner : x;
  }
  return {};
}

Term CancelNots(Instruction& root, Sketch& /*s*/) { return Under(root.operand(0), kNot); }

Term HoistNots(Instruction& root, Sketch& s) {
  Instruction* a = Under(root.operand(0), kNot);
  Instruction* b = Under(root.operand(1), kNot);
  if (a == nullptr || b == nullptr) return {};
  return s.Unary(kNot, s.Binary(DualOf(root.opcode()), a, b));
}

Term DropIdleShift(Instruction& root, Sketch& /*s*/) {
  return IsZero(root.operand(1)) || IsZero(root.operand(0)) ? root.operand(0) : nullptr;
}

// clang-format off
constexpr Rule kLogicRules[] = {
    {"bitwise-constant", kExact, "and(x, 0) -> 0; and(x, ~0) -> x; or(x, 0) -> x; xor(x, ~0) -> not(x); and so on",
     {kAnd, kOr, kXor}, kBits, FoldBitwiseConstant},
    {"bitwise-self", kExact, "and(x, x) -> x; or(x, x) -> x; xor(x, x) -> 0",
     {kAnd, kOr, kXor}, kBits, FoldBitwiseSelf},
    {"bitwise-complement", kExact, "and(x, not(x)) -> 0; or(x, not(x)) -> ~0",
     {kAnd, kOr, kXor}, kBits, FoldBitwiseComplement},
    {"bitwise-absorb", kExact, "and(a, or(a, b)) -> a; and(a, and(a, b)) -> and(a, b); likewise or",
     {kAnd, kOr}, kBits, AbsorbRepeatedOperand},
    {"not-not", kExact, "not(not(x)) -> x",
     {kNot}, kBits, CancelNots},
    {"de-morgan", kExact, "and(not(a), not(b)) -> not(or(a, b)); likewise or",
     {kAnd, kOr}, kBits, HoistNots, kShrinks},
    {"shift-zero", kExact, "x << 0 -> x; 0 << n -> 0; likewise the right shifts",
     {kShiftLeft, kShiftRightArithmetic, kShiftRightLogical}, kIntegers, DropIdleShift},
};
// clang-format on

}  // namespace

RuleList LogicRules() { return kLogicRules; }

}  // namespace hlo::algsimp
