// Narrows a multi-output fusion to the outputs that are read.

#pragma once

#include "lib/ir/module.h"
#include "lib/ir/side_effects.h"

namespace hlo {

// Returns whether it changed anything. With one output left, the fusion stops being a tuple and
// replaces its users. The fused computation is then left with dead code, which must be pruned.
bool DropUnreadOutputs(Instruction& fusion, SideEffects& effects);

}  // namespace hlo
