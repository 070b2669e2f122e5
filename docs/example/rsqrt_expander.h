// A custom pass: lowers rsqrt(x) to 1 / sqrt(x).

#pragma once

#include "passes/pass.h"

hlo::PassResult RunRsqrtExpander(hlo::Module& module, const hlo::PassContext& context);
