// `complex-expander`: computes with pairs of real arrays in the place of complex ones.

#pragma once

#include "lib/ir/module.h"

namespace hlo {

// Whether the result or an operand holds a complex array. Of a get-tuple-element, only the result.
bool HandlesComplexNumbers(const Instruction& instruction);

}  // namespace hlo
