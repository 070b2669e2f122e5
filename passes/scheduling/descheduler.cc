// Drops a module's schedule.

#include "passes/pass_info.h"

namespace hlo {
namespace {

// A module is scheduled as a whole, so the execution threads play no part.
PassResult RunDescheduler(Module& module, const PassContext& /*context*/) {
  if (!module.config().is_scheduled) return false;
  module.mutable_config().is_scheduled = false;
  for (Computation* computation : module.computations()) computation->set_schedule({});
  return true;
}

}  // namespace

PassInfo DescribeDescheduler() {
  return DescribePass("hlo-descheduler", "Drops the schedule.", RunDescheduler)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
