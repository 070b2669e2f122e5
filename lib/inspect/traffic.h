// How many bytes each opcode reads and writes. The instruction must be valid.

#pragma once

#include "lib/ir/instruction.h"

namespace hlo {

// A get-tuple-element reads only its element.
double OperandBytes(const Instruction& instruction);

// Without those of its callees. For a fusion, what crosses its boundary.
double OwnBytes(const Instruction& instruction);

// Whether it only names or passes on values, or leaves the work to its callees.
bool MovesNoData(const Instruction& instruction);

}  // namespace hlo
