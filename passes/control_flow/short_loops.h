// The rule for loops that run at most once.

#pragma once

#include "passes/control_flow/call_group.h"

namespace hlo {

// Replaces a loop that never runs by its initial value, and one that runs once by its body.
bool RemoveIfShort(Instruction& loop, CallGroup& loops);

}  // namespace hlo
