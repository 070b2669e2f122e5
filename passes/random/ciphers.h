// The counter-based generators of Salmon et al., "Parallel random numbers: as easy as 1, 2, 3",
// with their bits arranged as in XLA. Keys and counters are u64 scalars.

#pragma once

#include <cstdint>

#include "lib/build/value.h"

namespace hlo {

struct RandomArray {
  Value bits;      // u64 for a width of 64, and u32 for any other.
  int64_t blocks;  // By how much the counter has to advance.
};

RandomArray ThreefryBits(Value key, Value counter, IntSpan sizes, int width);
RandomArray PhiloxBits(Value key, Value counter_low, Value counter_high, IntSpan sizes, int width);

}  // namespace hlo
