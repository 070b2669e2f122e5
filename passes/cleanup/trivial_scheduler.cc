// Schedules each computation in the order of a depth-first walk, with no regard for memory.

#include <algorithm>
#include <utility>
#include <vector>

#include "lib/ir/walk.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

PassResult RunTrivialScheduler(Module& module, const PassContext& context) {
  const bool was_scheduled = std::exchange(module.mutable_config().is_scheduled, true);
  bool changed = !was_scheduled;
  for (Computation* computation : module.computations()) {
    // A module is scheduled as a whole, so other threads get a sequence too if they have none.
    if (computation->is_fused() || (was_scheduled && !context.Includes(*computation))) continue;
    std::vector<Instruction*> sequence = WalkOrder(*computation);
    changed |= !std::ranges::equal(sequence, computation->schedule());
    computation->set_schedule(std::move(sequence));
  }
  return changed;
}

}  // namespace

PassInfo DescribeTrivialScheduler() {
  return DescribePass("hlo-trivial-scheduler", "Schedules each computation depth first.",
                      RunTrivialScheduler)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
