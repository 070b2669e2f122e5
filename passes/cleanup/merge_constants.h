// The first step of cse, and a guard that both of its steps need.

#pragma once

#include "lib/rewrite/rewriter.h"

namespace hlo {

struct MergeConstantsOptions {
  bool is_layout_sensitive = false;
};

// Of the constants in the rewriter's computation that have the same bits, keeps the first. Elided
// constants are never merged. Returns whether any was.
bool MergeConstants(Rewriter& rewriter, MergeConstantsOptions options);

// Whether the module stays valid if `value` takes over as the root of its computation.
bool MayBecomeRoot(const Instruction& value);

}  // namespace hlo
