// Finds the smallest array of which a value is a broadcast.

#pragma once

#include <optional>

#include "lib/ir/attribute_values.h"
#include "lib/types/literal.h"

namespace hlo {

// `broadcast(part), dimensions=dimensions`.
struct Repetition {
  Literal part;
  IntList dimensions;
};

// Nothing if the bits of `array`, which is not empty, vary along each dimension longer than 1.
std::optional<Repetition> FindRepetition(const Literal& array);

}  // namespace hlo
