// Orders a computation so that it needs little memory.

#pragma once

#include <vector>

#include "lib/ir/module.h"

namespace hlo {

// Each instruction once, after its operands and control predecessors. Of a few orders, the last
// of which is the present schedule, it is the first with the lowest peak. Takes n log n time.
std::vector<Instruction*> LowMemoryOrder(const Computation& computation);

}  // namespace hlo
