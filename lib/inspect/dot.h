// Draws a module for Graphviz.

#pragma once

#include <cstdint>

#include "lib/ir/module.h"
#include "lib/support/output.h"

namespace hlo {

struct DotOptions {
  // A valid module with more instructions is drawn as its Outline (outline.h).
  int64_t fold_above = 300;
};

// Each computation is a cluster, and a fusion is a cluster in the place of its instruction. A
// reducer of one operation is only named on its callers. The module need not be valid.
void PrintDot(const Module& module, Output& out, const DotOptions& options = {});

}  // namespace hlo
