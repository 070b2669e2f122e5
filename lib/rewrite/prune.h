// Removes a dead instruction together with all that only it kept alive.

#pragma once

#include "lib/ir/module.h"
#include "lib/ir/side_effects.h"

namespace hlo {

struct PruneOptions {
  // Control edges spare only what has very many, and what they ordered stays ordered. A fused
  // computation cannot hold dead code, so it is always pruned like this.
  bool bridging = false;
  // Parameters also go from a computation that only calls, fusions and async starts use.
  bool call_parameters = false;
};

// Removes `instruction` if it is dead, even if it has a side effect; then, breadth first, the
// operands that this leaves dead. Returns whether it removed anything.
//
// These stay: an operand with a side effect, anything with a control edge, a parameter of an
// unfused computation, and the `-done` of a `-start` that has to stay.
//
// When a fused parameter goes, the later ones are made anew and the fusion loses the operand, which
// is pruned in turn. So this may also remove instructions of enclosing computations.
bool PruneInstruction(Instruction& instruction, SideEffects& effects, PruneOptions options = {});

// Prunes the dead parameters of `computation` that may go. Returns whether there were any.
bool PruneParameters(Computation& computation, SideEffects& effects, PruneOptions options = {});

// Whether the one user of `instruction` must be the next link of its asynchronous chain.
bool OpensAsyncChain(const Instruction& instruction);

// Whether `instruction` ends an asynchronous chain whose other links a prune would leave behind.
bool ClosesLastingChain(const Instruction& instruction, SideEffects& effects, PruneOptions options);

}  // namespace hlo
