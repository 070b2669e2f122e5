// Hashes of a module's instructions that do not depend on names, order or metadata. They are good
// for comparing within one process only.

#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/ir/module.h"

namespace hlo {

// The shapes of the constants that either module has written as `{...}`.
using ElidedShapes = absl::flat_hash_set<Shape>;

class Fingerprints {
 public:
  struct Node {
    uint64_t own = 0;    // Of the instruction alone.
    uint64_t above = 0;  // Of it, and all that it reads or calls.
    uint64_t below = 0;  // Of it, and all that uses it. No two live instructions share one.
  };

  // The values of constants of the `elided` shapes do not count.
  Fingerprints(const Module& module, const ElidedShapes& elided);

  const Node& Of(const Instruction& instruction) const {
    return nodes_[instruction.parent()->id()][instruction.id()];
  }
  // Of all its instructions and callees.
  uint64_t Of(const Computation& computation) const { return computations_[computation.id()]; }

 private:
  void Add(const Computation& computation, const ElidedShapes& elided);

  std::vector<std::vector<Node>> nodes_;
  std::vector<uint64_t> computations_;
};

uint64_t MixHashes(uint64_t a, uint64_t b);

}  // namespace hlo
