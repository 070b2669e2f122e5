// Finds the smallest array of which a value is a broadcast.

#pragma once

#include "lib/ir/attribute_values.h"
#include "lib/types/literal.h"

namespace hlo {

// `broadcast(part), dimensions=dimensions`.
struct Repetition {
  Literal part;
  IntList dimensions;
};

// `array` is not empty. If its bits vary along each dimension longer than 1, it is its own part.
Repetition FindRepetition(const Literal& array);

}  // namespace hlo
