// Narrows a multi-output fusion to the outputs that are read.

#pragma once

#include "lib/rewrite/editor.h"

namespace hlo {

// With one output left, the fusion stops being a tuple and
// replaces its users. The fused computation is then left with dead code, which must be pruned.
void DropUnreadOutputs(Instruction& fusion, Editor& editor);

}  // namespace hlo
