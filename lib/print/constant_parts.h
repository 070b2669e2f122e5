// Spells a complex constant that `constant(...)` cannot hold, such as (nan, 1), which would read
// back as (nan, nan): as an operation on its parts, which are written inline.

#pragma once

#include "lib/support/output.h"
#include "lib/types/literal.h"

namespace hlo {

bool NeedsParts(const Literal& literal);

// ` complex(f32[] constant(nan), f32[] constant(1))`, or a `tuple` of such, to follow the shape.
void PrintAsParts(const Literal& literal, Output& out);

}  // namespace hlo
