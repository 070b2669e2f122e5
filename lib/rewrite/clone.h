// Copies instructions and computations as XLA does, down to the names.

#pragma once

#include "lib/ir/module.h"

namespace hlo {

// Adds `NAME.clone` to the module, with the same creation order, control edges and schedule. Its
// fusions, custom calls and async starts get copies of their callees; other callees are shared.
Computation* CloneComputation(const Computation& original);

// Adds a copy of `original` to `into`, on `operands` and without control edges. It gets copies of
// the callees that it owns, and callees that must share its thread are copied to that of `into`.
Instruction* CloneInstruction(const Instruction& original, InstructionSpan operands,
                              Computation& into);

// As CloneInstruction, but the copy calls exactly `callees`.
Instruction* CloneWithCallees(const Instruction& original, InstructionSpan operands,
                              ComputationSpan callees, Computation& into);

// The callees that a copy of `instruction` does not share with it. They come first among them all.
ComputationSpan OwnedCallees(const Instruction& instruction);

}  // namespace hlo
