// What one instruction takes from another, apart from its uses and control edges.

#pragma once

#include "lib/ir/module.h"

namespace hlo {

// For a new instruction: the metadata, statistics and frontend attributes of `source`, and its
// sharding, result accuracy and backend config where they fit.
void DeriveFrom(const Instruction& source, Instruction& instruction);

// For a replacement: the metadata, frontend attributes and sharding of `old_value`, each only if
// `replacement` has none.
void InheritMissing(const Instruction& old_value, Instruction& replacement);

// The origin of `instruction`. A get-tuple-element of a `tuple` that has none of its own has that
// of the element.
Interned<Origin> OriginOf(const Instruction& instruction);

// A loop shares one sharding with its body's root and with the parameters of its computations, and
// a conditional with its branches' roots. Whether that still holds if `instruction`, or a new root,
// has this sharding.
bool MayHaveSharding(const Instruction& instruction, Interned<Sharding> sharding);
bool RootMayHaveSharding(const Computation& computation, Interned<Sharding> sharding);

}  // namespace hlo
