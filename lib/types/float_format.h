// The bit formats of the float types, and conversion between them and double.

#pragma once

#include <cstdint>

#include "lib/types/element_type.h"

namespace hlo {

struct FloatFormat {
  enum class Specials : uint8_t {
    kIeee,               // Infinities and NaNs have the largest exponent.
    kAllOnesIsNan,       // No infinity.
    kNegativeZeroIsNan,  // No infinity, and one zero.
    kNone,               // Every pattern is a finite number.
  };

  // The bit above the exponent, whether or not the format has a sign.
  constexpr uint64_t sign_bit() const { return uint64_t{1} << (exponent_bits + fraction_bits); }
  constexpr uint64_t exponent_mask() const { return sign_bit() - 1 - fraction_mask(); }
  constexpr uint64_t fraction_mask() const { return (uint64_t{1} << fraction_bits) - 1; }
  // For kIeee: the fraction of a plain NaN.
  constexpr uint64_t quiet_bit() const { return uint64_t{1} << (fraction_bits - 1); }

  bool has_sign;
  int exponent_bits;
  int fraction_bits;
  int bias;
  Specials specials;
};

// For a float type.
const FloatFormat& FormatOf(ElementType type);

// The value of the bit pattern `bits` of the float type `type`. Exact.
double DecodeFloat(ElementType type, uint64_t bits);

// The bit pattern that `convert` gives `value` in the float type `type`: nearest with ties to even,
// through f32 for f16 and bf16 as in XLA, and with each type's own treatment of overflow and NaN.
uint64_t EncodeFloat(ElementType type, double value);

double LargestFinite(ElementType type);

// The type with the wider range or precision, by XLA's order.
ElementType WiderType(ElementType a, ElementType b);

// Whether every value of `from` comes through a conversion to `to` unchanged.
bool ConversionIsLossless(ElementType from, ElementType to);

}  // namespace hlo
