// Writes the result of a job as a proto.

#pragma once

#include "lib/driver/module_format.h"
#include "tools/hlo-opt/feature.h"

namespace hlo {

// Writes `module` as a proto to the job's output, and warns of all that the proto lacks.
absl::Status WriteProto(const Module& module, ModuleFormat format, Job& job);

}  // namespace hlo
