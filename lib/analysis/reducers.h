// Recognizes the usual computations of a reduce or a scatter.

#pragma once

#include <optional>

#include "lib/ir/module.h"

namespace hlo {

// The opcode of a computation that only applies an associative and commutative operation to its two
// parameters, all of one type. Float sums and products count, although they round.
std::optional<Opcode> ReducerOpcode(const Computation& computation);

}  // namespace hlo
