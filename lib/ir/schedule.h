// Keeps the sequences of a scheduled module valid while its graph changes.

#pragma once

#include "lib/ir/computation.h"

namespace hlo {

// Makes schedule() hold each instruction once, after its operands and control predecessors. Does
// nothing to a computation that is not scheduled.
//
// Instructions keep their order as far as their edges allow. A new one goes where ScheduleBefore
// asked; without such a request it stands as early as it can, which is XLA's rule.
void UpdateSchedule(Computation& computation);

}  // namespace hlo
