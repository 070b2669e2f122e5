// Lists a module's side effects as if all calls were inlined, with the order between them.

#pragma once

#include <bitset>
#include <cstdint>
#include <vector>

#include "lib/ir/module.h"

namespace hlo::validate {

inline constexpr size_t kMostOrderedEffects = 4096;

// Passes may remove a dependency on data that is not needed, so a module promises fewer orderings
// than it has.
enum class Orderings : uint8_t {
  // By tokens, control edges, and data that no rewrite can do without.
  kPromised,
  // By any path of operands and control edges.
  kPresent,
};

struct EffectOrder {
  struct Effect {
    const Instruction* instruction;
    bool is_certain;        // It is in no loop, branch or reducer, and so happens exactly once.
    uint32_t predecessors;  // An index into `sets`.
  };

  std::vector<Effect> effects;
  // Of indices into `effects`. Complete only if there are at most kMostOrderedEffects.
  std::vector<std::bitset<kMostOrderedEffects>> sets;
};

// Fails if the calls nest too deeply, or unfold to too much.
absl::StatusOr<EffectOrder> FindEffectOrder(const Module& module, Orderings orderings);

}  // namespace hlo::validate
