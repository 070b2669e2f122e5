// Keeps the orderings of an instruction that is about to go.

#pragma once

#include "lib/ir/instruction.h"

namespace hlo {

// Links each control predecessor of `instruction` to each successor, and drops its own edges.
void BridgeControlEdges(Instruction& instruction);

// Gives the control edges of `old_value`, which still has its users, to `replacement`. That must
// not depend on a user or a control successor of `old_value`.
//
// If a predecessor may itself depend on `replacement`, an edge to that would close a cycle. The
// users and successors of `old_value` then wait for the predecessors instead.
void MoveControlEdges(Instruction& old_value, Instruction& replacement);

// An instruction that stands between many and many others orders them with few edges. These say
// whether the functions above would need far more, so that it had better stay.
bool BridgingMultipliesEdges(const Instruction& instruction);
bool MovingMultipliesEdges(const Instruction& old_value, const Instruction& replacement);

}  // namespace hlo
