// Finding the instructions with any of a few opcodes, without a look at the others.

#pragma once

#include <vector>

#include "absl/types/span.h"
#include "lib/ir/computation.h"

namespace hlo {

// In creation order.
std::vector<Instruction*> InstructionsWithAny(absl::Span<const Opcode> opcodes,
                                              const Computation& computation);

}  // namespace hlo
