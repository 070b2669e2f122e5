// The spelling of a floating-point element.

#pragma once

#include <cstdint>

#include "lib/support/output.h"
#include "lib/types/element_type.h"

namespace hlo {

// Prints the bit pattern `bits` of the float type `type` as XLA does: C's %.Ng with enough digits
// for the type, which is not the shortest text that reads back, and NaNs with sign and payload.
void PrintFloat(ElementType type, uint64_t bits, Output& out);

}  // namespace hlo
