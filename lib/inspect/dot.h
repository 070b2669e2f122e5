// Draws a module for Graphviz.

#pragma once

#include "lib/ir/module.h"
#include "lib/support/output.h"

namespace hlo {

// Each computation is a cluster, and a fusion is a cluster in the place of its instruction. A
// reducer of one operation is only named on its callers. The module need not be valid.
void PrintDot(const Module& module, Output& out);

}  // namespace hlo
