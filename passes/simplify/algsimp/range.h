// Bounds on the elements of an integer or pred value.

#pragma once

#include <cstdint>

#include "absl/numeric/int128.h"
#include "lib/ir/instruction.h"

namespace hlo::algsimp {

// Holds every value of every integer type, and the sum of any two.
using WideInt = absl::int128;

// Both ends are included.
struct Range {
  bool Contains(const Range& other) const { return low <= other.low && other.high <= high; }

  WideInt low;
  WideInt high;
};

Range RangeOfType(ElementType type);

// Element `i` of an integer or pred array.
WideInt IntegerAt(const Literal& literal, int64_t i);

// Looks a fixed number of instructions deep, so it takes constant time. It knows the bounds of a
// loop's counter inside the body.
Range RangeOf(Instruction* x);

}  // namespace hlo::algsimp
