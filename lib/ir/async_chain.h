// Follows an asynchronous operation from its done back to its start. The state of one in flight may
// pass through tuples, barriers, copies, sharding marks and loops on the way.

#pragma once

#include "lib/ir/computation.h"

namespace hlo {

// Whether its value is that of its first operand, as far as a chain is concerned.
bool PassesStateOn(const Instruction& instruction);

// The first while loop that has `computation` as its body, or null.
const Instruction* LoopAround(const Computation& computation);

// Where the first operand of an update or done comes from: in a valid module, a start or an update.
// The way back leads from a loop to its body's root, and from there to the loop's first state.
const Instruction& PreviousInChain(const Instruction& member);

// Whether other instructions stand between this async-start, -update or -done and its neighbour in
// the chain. Passes then cannot see the whole chain, and must not drop, merge or copy a part of it.
bool HasDistantNeighbour(const Instruction& member);

// A custom call that only orders its operands, and so is no part of a chain.
bool IsOrderingCall(const Instruction& instruction);

// Whether `shape`, which may be null, has the form ((operands), result, ...).
bool IsAsyncState(Shape shape);

// Whether `part` is what a state can hold of `whole` before all is bound: the same shape, `()`, or
// the first elements of a tuple, each of them such a part in turn.
bool IsPrefixOf(Shape part, Shape whole);

// Whether the state of a start or an update has all parameters of `wrapped`, and its result.
bool BindsParameters(Shape state, const Computation& wrapped);
bool BindsEverything(Shape state, const Computation& wrapped);

}  // namespace hlo
