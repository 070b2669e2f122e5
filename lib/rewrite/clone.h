// Copies computations as XLA does, down to the names.

#pragma once

#include "lib/ir/module.h"

namespace hlo {

// Adds `NAME.clone` to the module, with the same creation order, control edges and schedule. Its
// fusions, custom calls and async starts get copies of their callees; other callees are shared.
Computation* CloneComputation(const Computation& original);

}  // namespace hlo
