// What it takes to cut a valid module out of a larger one.

#pragma once

#include "lib/ir/module.h"

namespace hlo {

// Whether it is the update or the done of its operand, and so cannot be without it.
bool ContinuesAsyncChain(const Instruction& instruction);

// The user that continues its async chain, or null.
Instruction* NextInAsyncChain(const Instruction& instruction);

// Drops the rows of the stack frame tables that no instruction leads to.
void DropUnusedStackFrames(Module& module);

}  // namespace hlo
