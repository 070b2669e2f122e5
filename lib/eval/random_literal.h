// Repeatable random values, to serve as arguments.

#pragma once

#include <cstdint>

#include "lib/types/literal.h"

namespace hlo {

// What the floats look like. Integers are always between 0 and 7, so that they make sensible
// indices, sizes and loop bounds.
enum class RandomKind : uint8_t {
  kOrdinary,     // Between -2 and 2.
  kPositive,     // Between 1/8 and 2.
  kLargeMean,    // Ordinary ones plus a mean whose square swamps their variance: 8192 in f32.
  kSignedZeros,  // Half are +0 or -0, and the rest ordinary.
  kInfinities,   // A quarter are +inf or -inf, or the largest number in a type without those.
};

// The same arguments give the same value on every platform. Dynamic dimensions have their full
// size. The caller bounds the size: see ByteSize in lib/types/storage.h.
Literal RandomLiteral(Shape shape, uint64_t seed, RandomKind kind = RandomKind::kOrdinary);

}  // namespace hlo
