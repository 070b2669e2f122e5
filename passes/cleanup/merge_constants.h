// The first step of cse, and a guard that both of its steps need.

#pragma once

#include "absl/functional/function_ref.h"
#include "lib/rewrite/editor.h"

namespace hlo {

// Of the constants in `computation` that have the same bits, keeps the first. Those must agree in
// `compared_shape`, which is null for one that has to stay apart. Elided constants are never
// merged.
void MergeConstants(Computation& computation, Editor& editor,
                    absl::FunctionRef<Shape(const Instruction&)> compared_shape);

// Whether the module stays valid if `value` takes over as the root of its computation.
bool MayBecomeRoot(const Instruction& value);

}  // namespace hlo
