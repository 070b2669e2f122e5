// Rules for and, or, xor, not and the shifts.

#include "passes/simplify/algsimp/rule.h"

namespace hlo::algsimp {
namespace {

Opcode DualOf(Opcode opcode) { return opcode == kAnd ? kOr : kAnd; }

Value FoldBitwiseConstant(Instruction& root) {
  Capture x, c;
  const m::Op op{root.opcode()};
  if (Is(root, op(x, Where(c, IsZero)))) return root.Is(kAnd) ? c : x;
  if (!Is(root, op(x, Where(c, IsAllOnes)))) return {};
  if (root.Is(kXor)) return ~x;
  return root.Is(kAnd) ? x : c;
}

Value FoldBitwiseSelf(Instruction& root) {
  if (root.operand(0) != root.operand(1)) return {};
  return root.Is(kXor) ? ZerosLike(&root) : root.operand(0);
}

Value FoldBitwiseComplement(Instruction& root) {
  Capture x;
  if (!Is(root, m::Op{root.opcode()}(x, m::Not(x)))) return {};
  return SplatLike(x, Constant(Literal::IntScalar(root.element_type(), root.Is(kAnd) ? 0 : -1)));
}

Value AbsorbRepeatedOperand(Instruction& root) {
  Capture x, inner;
  const m::Op op{root.opcode()};
  if (Is(root, op(x, m::Both(op(x, m::Any()), inner)))) return inner;
  return Is(root, op(x, m::Op{DualOf(op.opcode)}(x, m::Any()))) ? x : Value();
}

Value CancelNots(Instruction& root) {
  Capture x;
  return Is(root, m::Not(m::Not(x))) ? x : Value();
}

Value HoistNots(Instruction& root) {
  Capture a, b;
  if (!Is(root, m::Op{root.opcode()}(m::Not(a), m::Not(b)))) return {};
  return ~(root.Is(kAnd) ? a | b : a & b);
}

Value DropIdleShift(Instruction& root) {
  return IsZero(*root.operand(1)) || IsZero(*root.operand(0)) ? root.operand(0) : nullptr;
}

// clang-format off
constexpr Rule kLogicRules[] = {
    {"bitwise-constant", kExact, "and(x, 0) -> 0; and(x, ~0) -> x; or(x, 0) -> x; xor(x, ~0) -> not(x); and so on",
     {kAnd, kOr, kXor}, kTrivialConstant, kBits, FoldBitwiseConstant},
    {"bitwise-self", kExact, "and(x, x) -> x; or(x, x) -> x; xor(x, x) -> 0",
     {kAnd, kOr, kXor}, {}, kBits, FoldBitwiseSelf},
    {"bitwise-complement", kExact, "and(x, not(x)) -> 0; or(x, not(x)) -> ~0",
     {kAnd, kOr, kXor}, {kNot}, kBits, FoldBitwiseComplement},
    {"bitwise-absorb", kExact, "and(a, or(a, b)) -> a; and(a, and(a, b)) -> and(a, b); likewise or",
     {kAnd, kOr}, {kAnd, kOr}, kBits, AbsorbRepeatedOperand},
    {"not-not", kExact, "not(not(x)) -> x",
     {kNot}, {kNot}, kBits, CancelNots},
    {"de-morgan", kExact, "and(not(a), not(b)) -> not(or(a, b)); likewise or",
     {kAnd, kOr}, {kNot}, kBits, HoistNots, kShrinks},
    {"shift-zero", kExact, "x << 0 -> x; 0 << n -> 0; likewise the right shifts",
     {kShiftLeft, kShiftRightArithmetic, kShiftRightLogical}, kTrivialConstant, kIntegers, DropIdleShift},
};
// clang-format on

}  // namespace

RuleList LogicRules() { return kLogicRules; }

}  // namespace hlo::algsimp
