// Which instructions the simplifiers may treat as mere values.

#pragma once

#include <cstdint>
#include <optional>

#include "lib/ir/module.h"

namespace hlo {

// A splat of up to this many elements may stay a dense constant.
inline constexpr int64_t kMaxDenseSplat = 16;
// Sums and products of a few sizes below this cannot overflow.
inline constexpr int64_t kMaxPlainElements = int64_t{1} << 48;

// Whether an instruction is no more than its value, so that algebra may replace it or look through
// it. One is not if it is pinned; if it has control edges, unknown syntax, an empty result, dynamic
// sizes, mixed precision, tiles or a memory space; if it broadcasts a diagonal; or if it has, in a
// scheduled module, any layout but row-major.
bool IsPlain(const Instruction& instruction);

inline bool IsRowMajor(const Instruction& x) { return x.shape().is_plain(); }

// Whether the users of `x` compute the same bits whatever layout it has. The root's layout is part
// of a computation's interface, so this is false for it.
bool UsersIgnoreLayout(const Instruction& x);

// The opcode of the computation of `x`, if that only applies a commutative operation to its two
// parameters, all of the type of `x`.
std::optional<Opcode> ReducerOf(const Instruction& x);

// Whether `x` has such a reducer, and it gives the same bits in any order, as a float sum does not.
bool ReducesInAnyOrder(const Instruction& x);

}  // namespace hlo
