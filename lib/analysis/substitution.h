// When one value can be read in place of an equal one whose shape is not quite the same.

#pragma once

#include "lib/ir/instruction.h"

namespace hlo {

// Whether another layout for `value` would change what the program computes.
bool IsLayoutObserved(const Instruction& value);

// Whether a user of `value`, such as a `bitcast`, would give another result or be invalid with an
// equal value of `shape`.
bool UserWouldMisread(const Instruction& value, Shape shape);

// Whether the users of `value` can be given an equal value of `shape`: the same shape, or one that
// differs only in an order of dimensions that nothing observes.
bool AcceptsShape(const Instruction& value, Shape shape);

}  // namespace hlo
