// The grammar of literals.

#pragma once

#include "lib/types/literal.h"
#include "parser/scanner.h"

namespace hlo {

// What stands inside `constant(...)`. The result's shape is `shape` without dynamic marks and
// element sizes. `{...}` gives an unknown array.
Literal ReadLiteral(Scanner& in, Shape shape);

// A shape and its value, or a parenthesised list of such: a custom call's `literal=`.
Literal ReadShapedLiteral(Scanner& in);

}  // namespace hlo
