// Schedules each computation in the order of a depth-first walk, with no regard for memory.

#include "lib/ir/walk.h"
#include "passes/pass_info.h"
#include "passes/scheduling/schedule_module.h"

namespace hlo {
namespace {

PassResult RunTrivialScheduler(Module& module, const PassContext& context) {
  return ScheduleModule(module, context, WalkOrder);
}

}  // namespace

PassInfo DescribeTrivialScheduler() {
  return DescribePass("hlo-trivial-scheduler", "Schedules each computation depth first.",
                      RunTrivialScheduler)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
