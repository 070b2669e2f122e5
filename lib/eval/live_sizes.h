// How run-time sizes flow through each opcode.

#pragma once

#include <optional>
#include <vector>

#include "lib/eval/kernels.h"
#include "lib/types/layout.h"

namespace hlo::eval {

// Sizes with which an array kernel can run as if all were static. They satisfy the opcode's shape
// rule: where two operands must agree and do not, the smaller size wins.
struct LiveSizes {
  std::vector<Dimensions> operands;
  Dimensions result;  // Of its first array, and of those with the same bounds.
  // Of its other arrays, such as the means of a batch norm. If absent, those do not shrink.
  std::optional<Dimensions> other_results = std::nullopt;
  // For an opcode without a rule, this is false. Its kernel then runs on the bounds, with zeros in
  // place of the dead elements.
  bool has_rule = true;
};

// The operands and the result are arrays, or for the result a tuple of them.
LiveSizes FindLiveSizes(const Invocation& call);

}  // namespace hlo::eval
