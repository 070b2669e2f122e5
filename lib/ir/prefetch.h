// For a loop over instructions that reads their names.

#pragma once

#include <cstddef>

#include "lib/ir/instruction.h"

namespace hlo {

// Call this at position `i`. A long list outgrows the cache, and each name lies apart in the input.
[[gnu::always_inline]] inline void PrefetchAhead(InstructionSpan order, size_t i) {
  constexpr size_t kDistance = 8;
  if (i + 2 * kDistance >= order.size()) return;
  __builtin_prefetch(order[i + 2 * kDistance]);
  __builtin_prefetch(order[i + 2 * kDistance] + 1);
  __builtin_prefetch(order[i + kDistance]->name().data());
}

}  // namespace hlo
