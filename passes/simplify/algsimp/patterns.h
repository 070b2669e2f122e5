// The questions that rules ask about instructions. They look only into what is plain.

#pragma once

#include <cstdint>
#include <utility>

#include "lib/analysis/match.h"
#include "passes/simplify/plain.h"

namespace hlo::algsimp {

namespace m = match;
using enum Opcode;

// Many users may each look into one instruction, so its size has to be bounded.
inline constexpr int64_t kMaxOperandsToLookInto = 256;
inline bool MayLookInto(const Instruction& x) {
  if (x.Is(kConstant) && x.shape().element_count() > kMaxDenseSplat) return false;
  return x.operand_count() <= kMaxOperandsToLookInto && IsPlain(x);
}

// Whether `pattern` matches at `root`, which is known to be plain.
template <typename Pattern>
bool Is(Instruction& root, Pattern&& pattern) {
  return Matches(root, std::forward<Pattern>(pattern),
                 [&root](const Instruction& x) { return &x == &root || MayLookInto(x); });
}

// `x` if it has the opcode and may be looked into, and else null.
inline Instruction* As(Instruction* x, Opcode opcode) {
  return x->Is(opcode) && MayLookInto(*x) ? x : nullptr;
}
// The same for a pad of an array that is not empty, with amounts that are safe to compute with.
Instruction* AsPad(Instruction* x);

// The value of a constant that is neither elided nor a tuple, or null.
const Literal* LiteralOf(const Instruction& x);
// If all elements of `x` are one known value, a literal whose element 0 is that value; else null.
const Literal* SplatOf(const Instruction& x);

inline bool IsSplat(const Instruction& x) { return SplatOf(x) != nullptr; }
// As match::Splat.
bool IsSplatOf(const Instruction& x, double value);
// Either zero.
bool IsZero(const Instruction& x);
// True, or an integer with every bit set.
bool IsAllOnes(const Instruction& x);
// Whether all elements of `x` are equal because it is a splat or the broadcast of a scalar.
bool IsUniform(const Instruction& x);
// Whether `a` and `b` are one instruction, or splats of the same bits.
bool SameElements(const Instruction* a, const Instruction* b);
// Whether the form of a float shows that no element is below zero. It may be NaN or -0.
bool IsNeverNegative(const Instruction& x);
// Whether `x` is a splat that `opcode` leaves every value unchanged by, but for the sign of a zero.
bool IsIdentityOf(Opcode opcode, const Instruction& x);
// Whether a dynamic-slice or dynamic-update-slice has a scalar start for each dimension.
bool HasScalarStarts(const Instruction& x);

// Patterns.

inline auto Zero() { return m::If(IsZero); }
// Captures what passes `test`.
inline auto Where(Capture& x, bool (*test)(const Instruction&)) { return m::Both(m::If(test), x); }
inline auto Known(Capture& splat) { return Where(splat, IsSplat); }

}  // namespace hlo::algsimp
