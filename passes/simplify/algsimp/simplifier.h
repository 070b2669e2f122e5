// The worklist that applies rules.

#pragma once

#include "absl/types/span.h"
#include "passes/pass.h"
#include "passes/simplify/algsimp/rule.h"

namespace hlo::algsimp {

// Applies `rules` in all computations but fused ones and async wrappers, in linear time.
PassResult Simplify(Module& module, const PassContext& context,
                    absl::Span<const Rule* const> rules);

}  // namespace hlo::algsimp
