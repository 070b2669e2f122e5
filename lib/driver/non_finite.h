// Finds where a run first makes a NaN or an infinity.

#pragma once

#include "lib/eval/evaluator.h"

namespace hlo {

struct StopOn {
  bool nan = false;
  bool inf = false;
};

// For EvaluatorOptions::inspector. The error names the instruction, the user's line, the element,
// the operands' values and the trips of the loops around it.
//
// An argument that holds such a number is a finding, and a constant is none. An infinity that comes
// from an operand, as a mask's does, is none either. A constant NaN is one as soon as it meets
// other values, as when a select picks it for an index that is out of bounds.
absl::Status CheckFinite(const EvaluationStep& step, StopOn stop_on);

}  // namespace hlo
