// How much arithmetic each opcode does. One operation on one element is one FLOP, whatever its
// type, so a multiply-add is two. The instruction must be valid.

#pragma once

#include <cstddef>
#include <optional>

#include "lib/ir/instruction.h"

namespace hlo {

// The first leaf of a tuple; any other shape itself.
Shape FirstArray(Shape shape);

// Without the work of its callees. Null if there is no telling.
std::optional<double> OwnFlops(const Instruction& instruction);

// How often one run of `caller` applies its callee at `slot`. Not for a while.
double CalleeApplications(const Instruction& caller, size_t slot);

}  // namespace hlo
