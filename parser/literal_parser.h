// The grammar of literals.

#pragma once

#include "lib/types/literal.h"
#include "parser/scanner.h"

namespace hlo {

// The largest array that may be written as a bare scalar, which stands for its first element.
inline constexpr int64_t kMaxZeroPaddedBytes = int64_t{1} << 28;

// What stands inside `constant(...)`. The result's shape is `shape` without dynamic marks and
// element sizes. `{...}` gives an unknown array.
Literal ReadLiteral(Scanner& in, Shape shape);

// A shape and its value, or a parenthesised list of such: a custom call's `literal=`, or a
// printed result.
Literal ReadShapedLiteral(Scanner& in);
// A custom call's `literal=`. It is the same, but as in XLA, integers in braces after a shape are
// always its layout.
Literal ReadAttachedLiteral(Scanner& in);

}  // namespace hlo
