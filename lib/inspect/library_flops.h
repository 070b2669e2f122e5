// The arithmetic of the custom calls that stand for cuBLAS, cuDNN and attention kernels.

#pragma once

#include <optional>

#include "lib/ir/instruction.h"

namespace hlo {

// As much as the dots or the convolution that the call replaces, whatever a mask lets it skip. Null
// if the target is unknown, or the call does not say enough.
std::optional<double> LibraryFlops(const Instruction& custom_call);

}  // namespace hlo
