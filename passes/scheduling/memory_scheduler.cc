// Schedules each computation in an order that needs little memory.

#include "lib/memory/scheduler.h"
#include "passes/pass_info.h"
#include "passes/scheduling/schedule_module.h"

namespace hlo {
namespace {

PassResult RunMemoryScheduler(Module& module, const PassContext& context) {
  return ScheduleModule(module, context, LowMemoryOrder);
}

}  // namespace

PassInfo DescribeMemoryScheduler() {
  return DescribePass("hlo-memory-scheduler",
                      "Schedules each computation for a low peak of memory.", RunMemoryScheduler)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
