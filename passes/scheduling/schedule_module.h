// What all schedulers do around their choice of an order.

#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "passes/pass.h"

namespace hlo {

// Gives each computation that is not fused the sequence of `order`. True if that changed anything.
inline bool ScheduleModule(Module& module, const PassContext& context,
                           std::vector<Instruction*> (*order)(const Computation&)) {
  const bool was_scheduled = module.config().is_scheduled;
  bool changed = !was_scheduled;
  for (Computation* computation : module.computations()) {
    // A module is scheduled as a whole, so other threads get a sequence too if they have none.
    if (computation->is_fused() || (was_scheduled && !context.Includes(*computation))) continue;
    std::vector<Instruction*> sequence = order(*computation);
    changed |= !std::ranges::equal(sequence, computation->schedule());
    computation->set_schedule(std::move(sequence));
  }
  module.mutable_config().is_scheduled = true;
  return changed;
}

}  // namespace hlo
