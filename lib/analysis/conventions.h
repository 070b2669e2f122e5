// What a module means beyond its values: the promises that a backend, a partitioner or a frontend
// relies on, and that no verifier checks. A pass keeps them, unless its job is to remove them.

#pragma once

#include <optional>

#include "lib/ir/module.h"

namespace hlo {

// Backends.

// Whether a backend has worked on `module`: it has a schedule, a fusion, a bitcast, or copies that
// keep two buffers or layouts apart. Nothing will then assign layouts, insert copies or flatten
// the call graph again, so a pass must not
//
//   - remove a copy, or put one value in the place of another that NeedsOwnBuffer;
//   - change a layout;
//   - read a value later than it was read before, when it may have been overwritten;
//   - give a computation a second caller.
//
// Expanding one instruction where it stands is safe. Linear in the module at worst, so ask once.
bool IsAfterBackend(const Module& module);

// After a backend: whether the buffer of `value` may be overwritten in place, be known under
// another name, or leave its computation. Linear in the number of its users.
bool NeedsOwnBuffer(const Instruction& value);

// Whether all users of `value` leave its buffer as it is, and keep it no longer than they run.
bool IsOnlyRead(const Instruction& value);

// After a backend: whether `value` may be gone when it is read later than it is now. Linear in the
// number of its users.
bool MayBeOverwritten(const Instruction& value);

// Whether the result is only another name for buffers of the operands.
bool IsView(const Instruction& instruction);

// Partitioners.

// The body of a `shard_map`, which GSPMD and Shardy know by its name. It keeps that name, its
// signature and its own call, which is never inlined, merged or folded.
bool IsManualBody(const Computation& computation);

// Whether per-device code stands directly in `computation`, between GSPMD's `SPMDFullToShardShape`
// and `SPMDShardToFullShape`. No value, not even a constant, may come to serve both that code and
// the rest. Linear in the computation.
bool HasManualRegion(const Computation& computation);

// Frontends.

// What the frontend attribute `inlineable` demands; nothing if it leaves the choice to the pass.
std::optional<bool> InlineRequest(const Instruction& instruction);

// Whether `instruction` has to stay the operation that it is: a frontend attribute keeps it, places
// it or puts it in a group, or it calls a manual body. It may go once it is dead.
bool IsPinned(const Instruction& instruction);

// Whether `a` and `b` agree in all the frontend attributes that pin or group.
bool ArePinnedAlike(const Instruction& a, const Instruction& b);
// Equal for those that do, and 0 for an instruction that has none.
size_t HashOfPins(const Instruction& instruction);

}  // namespace hlo
