// Finds the integer that counts a while loop's iterations, and how many of those there are.

#pragma once

#include <cstdint>
#include <optional>

#include "lib/ir/module.h"

namespace hlo {

// The loop is `for (i = start; i DIRECTION bound; i += step)`.
struct LoopCounter {
  static constexpr int64_t kWholeState = -1;

  int64_t index = 0;  // The element of the state that is `i`, or kWholeState.
  int64_t start = 0;
  int64_t step = 0;
  Direction direction = Direction::kLt;
  int64_t bound = 0;
  // Set only if the loop ends before `i` wraps around. The body then sees `start + n * step` for
  // each n below this, and the loop's result holds `start + trip_count * step`.
  std::optional<int64_t> trip_count;
};

// Constant time. The answer is about this one `while`: another that shares its body may start
// elsewhere. The bound and the step may be constants that the state carries unchanged.
std::optional<LoopCounter> FindLoopCounter(const Instruction& loop);

// An integer element of the state that has a constant start and a constant step. It may wrap.
struct Induction {
  int64_t start = 0;
  int64_t step = 0;
};
std::optional<Induction> FindInduction(const Instruction& loop, int64_t index);

// The counter's trip count, or else the `known_trip_count` that the backend config claims.
std::optional<int64_t> TripCount(const Instruction& loop);

// The element of its computation's tuple parameter that `value` reads, if it is such a read.
std::optional<int64_t> StateElementRead(const Instruction& value);

// Whether the loop body `body` returns element `index` of its state as it got it.
bool PassesThrough(const Computation& body, int64_t index);

}  // namespace hlo
