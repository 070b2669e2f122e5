// The spelling of floating-point numbers.

#pragma once

#include <cstdint>

#include "lib/support/output.h"
#include "lib/types/element_type.h"

namespace hlo {

// XLA's own spelling of some values reads back as another value, in XLA too.
enum class Fidelity : uint8_t { kExact, kAsXla };

// Prints the bit pattern `bits` of the float type `type` as XLA does: C's %.Ng with enough digits
// for the type, which is not the shortest text that reads back, and NaNs with sign and payload.
void PrintFloat(ElementType type, uint64_t bits, Output& out);
// The same for an f32 that is finite and not zero, which most of a large constant is.
void PrintFiniteSingle(float value, Output& out);

// A float or double that is not an element of a literal, such as an epsilon. XLA gives it six
// digits; the exact text has as many more as it takes.
template <typename T>
struct RealText {
  T value;
  Fidelity fidelity = Fidelity::kExact;
};
void Print(RealText<float> number, Output& out);
void Print(RealText<double> number, Output& out);

}  // namespace hlo
