// What a change promises to keep. The validator holds each pass to its promise.

#pragma once

#include <cstdint>

namespace hlo {

// From the strongest promise to the weakest. All keep the module valid and its signature as it is,
// and all but the last keep its side effects.
enum class Keeps : uint8_t {
  // Every value. Only what HLO leaves open may differ, such as the order of the terms of a sum.
  kValue,
  // Floats may be rounded in other ways, as when one formula replaces another.
  kValueUpToRounding,
  // The same, but only for numbers that are finite and of moderate size, as with fast math.
  kOrdinaryValue,
  // Random numbers are drawn in another way, from the same distribution. All else is kept up to
  // rounding.
  kDistribution,
  // The pass is there to change what the module computes.
  kValidity,
};

}  // namespace hlo
