// Moves uses from one value to another, and edits parameter lists together with their callers.
//
// The two belong together: a fusion that gets a new operand has its repeated operands merged, and a
// parameter is renumbered by redirecting it to a new one.

#pragma once

#include <cstdint>
#include <vector>

#include "lib/ir/module.h"

namespace hlo {

// Each time a parameter goes, XLA makes all later ones anew, which shows in their names but is
// quadratic. A computation with more parameters than this loses its dead ones all at once, and its
// fusion keeps repeated operands.
inline constexpr int64_t kMaxParametersDroppedSingly = 256;

// See Rewriter::Redirect.
void RedirectUses(Instruction& old_value, Instruction& replacement);

// Removes `dead`, which are parameters of one computation, and makes the later ones anew. Its
// callers, which are calls, fusions or async starts, lose those operands. Returns the operands.
std::vector<Instruction*> DropParameters(InstructionSpan dead);

}  // namespace hlo
