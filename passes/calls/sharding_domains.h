// Rebuilds the `domain` instructions that mark where one sharding ends and another begins.

#pragma once

#include "lib/rewrite/rewriter.h"

namespace hlo {

// Removes the domains that use each of `values`, and gives it a new one towards each other sharding
// among its users. Values may repeat, and may have been removed.
void UpdateShardingDomains(InstructionSpan values, Rewriter& rewriter);

}  // namespace hlo
