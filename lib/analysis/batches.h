// Finds instructions that can be made one, because none of them depends on another.

#pragma once

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/ir/module.h"

namespace hlo {

inline constexpr int64_t kNoBatchKey = -1;

// `keys` has, by instruction id, a number that those have in common that could share a batch, or
// kNoBatchKey. In post-order, a batch starts at the first one left, and takes those of its key
// until one depends on a member, or `admits` refuses it. Merging all batches makes no cycle.
//
// Returns the batches of two or more, in order. The time is the sum of the distances that they
// span.
std::vector<std::vector<Instruction*>> FindBatches(
    const Computation& computation, std::vector<int64_t> keys,
    absl::FunctionRef<bool(InstructionSpan batch, const Instruction& candidate)> admits);

}  // namespace hlo
