// Predicts how much copying will create, which can be exponential in the input's size.

#pragma once

#include <cstdint>
#include <vector>

#include "lib/ir/module.h"

namespace hlo {

// The most instructions that a pass creates unless it is told otherwise.
inline constexpr int64_t kDefaultMaxInstructions = 20'000'000;

// For counts, which are not negative. Stops at INT64_MAX.
inline int64_t SaturatingAdd(int64_t a, int64_t b) { return a > INT64_MAX - b ? INT64_MAX : a + b; }

// By computation id, the number of instructions that CloneComputation creates.
std::vector<int64_t> CloneCosts(const Module& module);

// The bytes of constants and backend configs that each copy prints again. Callees do not count.
int64_t DataBytes(const Instruction& instruction);
int64_t DataBytes(const Computation& computation);

// Whether an optimization may make `copies` copies of that many bytes: the data is small, or the
// copies add little in all.
inline bool MayRepeatData(int64_t bytes, int64_t copies) {
  return bytes <= 1024 || copies <= 1 + (256 << 10) / bytes;
}

// XLA unfolds nested computations from the inside out, which copies an instruction once for each
// level and uses up a name each time. Passes do the same for the sake of those names, but only
// while it is cheap: working from the outside in is linear at any depth.
inline bool ShouldUnfoldFromOutside(int64_t copies_from_inside, int64_t copies_from_outside) {
  return copies_from_inside > 500'000 && copies_from_inside / 16 > copies_from_outside;
}

}  // namespace hlo
