// The two passes of the tutorial.

#pragma once

#include "passes/pass.h"

hlo::PassResult RunDenseReluFusion(hlo::Module& module, const hlo::PassContext& context);
hlo::PassResult RunDotTiling(hlo::Module& module, const hlo::PassContext& context);
