// The questions that rules ask about instructions.

#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "lib/ir/module.h"

namespace hlo::algsimp {

using enum Opcode;

// A splat of up to this many elements may stay a dense constant.
inline constexpr int64_t kMaxDenseSplat = 16;

// The contents of a fusion or an async wrapper are its caller's definition, and stay as they are.
inline bool MayRestructure(const Computation& computation) {
  return !computation.is_fused() && computation.async_start() == nullptr;
}

// Whether an instruction is no more than its value, so that algebra may replace it or look through
// it. One is not if it has control edges or unknown syntax, is pinned, has an empty result, dynamic
// sizes, mixed precision, tiles or a memory space; if it broadcasts a diagonal; or if it has, in a
// scheduled module, any layout but row-major.
bool IsPlain(const Instruction& instruction);

// Many users may each look into one instruction, so its size has to be bounded.
inline constexpr int64_t kMaxOperandsToLookInto = 256;

// `x` if it has the opcode and may be looked through, and else null. `x` may be null.
inline Instruction* As(Instruction* x, Opcode opcode) {
  if (x == nullptr || !x->Is(opcode)) return nullptr;
  return x->operand_count() <= kMaxOperandsToLookInto && IsPlain(*x) ? x : nullptr;
}

inline bool IsSingleUse(const Instruction& x) { return x.user_count() == 1 && !x.is_root(); }

// As, if `x` also has just one user.
inline Instruction* AsSingle(Instruction* x, Opcode opcode) {
  return As(x, opcode) != nullptr && IsSingleUse(*x) ? x : nullptr;
}

// The first operand of As(x, opcode), or null.
inline Instruction* Under(Instruction* x, Opcode opcode) {
  return As(x, opcode) != nullptr ? x->operand(0) : nullptr;
}

struct OperandPair {
  Instruction* first;
  Instruction* second;
};

// The operands of a binary instruction as they are, then swapped.
inline std::array<OperandPair, 2> BothOrders(const Instruction& x) {
  return {{{x.operand(0), x.operand(1)}, {x.operand(1), x.operand(0)}}};
}

// The operand of the binary instruction `x` that is not `one`; null if `one` is no operand.
inline Instruction* OtherOperand(const Instruction& x, const Instruction* one) {
  if (x.operand(0) == one) return x.operand(1);
  return x.operand(1) == one ? x.operand(0) : nullptr;
}

// The value of a constant that is neither elided nor a tuple, or null.
const Literal* LiteralOf(Instruction* x);

// If all elements of `x` are one known value, a literal whose element 0 is that value; else null.
const Literal* SplatOf(Instruction* x);

// 0 does not match -0.
inline bool IsSplatOf(Instruction* x, double value) {
  const Literal* splat = SplatOf(x);
  return splat != nullptr && splat->IsAll(value);
}

// Either zero.
inline bool IsZero(Instruction* x) {
  const Literal* splat = SplatOf(x);
  return splat != nullptr && splat->GetComplex(0) == 0.0;
}

// True, or an integer with every bit set.
bool IsAllOnes(Instruction* x);

// Whether all elements of `x` are equal because it is a splat or the broadcast of a scalar.
bool IsUniform(Instruction* x);

// Whether `a` and `b` are one instruction, or splats of the same bits.
bool SameElements(Instruction* a, Instruction* b);

// Whether the form of a float shows that no element is below zero. It may be NaN or -0.
bool IsNeverNegative(Instruction* x);

// Whether `value` is finite in the float type `type`, and neither zero nor subnormal.
bool IsNormal(ElementType type, double value);

// As for a pad of an array that is not empty, with amounts that are safe to compute with.
Instruction* AsPad(Instruction* x);

// Whether a dynamic-slice or dynamic-update-slice has a scalar start for each dimension.
bool HasScalarStarts(const Instruction& x);

// The opcode of a computation that only applies an associative and commutative operation to its two
// parameters, all of them of type `type`.
std::optional<Opcode> ReducerOf(const Computation& computation, ElementType type);

// Whether a reducer that ReducerOf knows gives the same bits in any order, as a float sum does not.
inline bool IsAssociative(Opcode reducer, ElementType type) {
  return !IsFloat(ComponentType(type)) || reducer == kMaximum || reducer == kMinimum;
}

// Whether `x` is a splat that the reducer `opcode` leaves every value unchanged by, but for the
// sign of a zero.
bool IsIdentityOf(Opcode opcode, Instruction* x);

// Whether the users of `x` compute the same bits whatever layout it has. The root's layout is part
// of a computation's interface, so this is false for it.
bool UsersIgnoreLayout(const Instruction& x);

}  // namespace hlo::algsimp
