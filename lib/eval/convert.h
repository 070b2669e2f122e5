// Conversion between element types, as `convert` defines it.

#pragma once

#include <cstdint>

#include "lib/types/literal.h"

namespace hlo::eval {

// The type in which arithmetic on `type` is done: s64, u64, f32, f64, c64 or c128.
constexpr ElementType ComputeType(ElementType type) {
  if (IsComplex(type) || type == ElementType::kF64) return type;
  if (IsFloat(type)) return ElementType::kF32;
  return IsSigned(type) ? ElementType::kS64 : ElementType::kU64;
}

// The two ranges must not overlap. A complex number gives a real type its real part.
void ConvertElements(ElementType from, const void* source, ElementType to, void* target,
                     int64_t count);

// Shares the data if the type is right already. Otherwise run-time sizes are lost.
Literal ConvertTo(const Literal& array, ElementType type);

// Makes elements of arbitrary bytes valid. Only the types narrower than a byte need it.
void DropSpareBits(Literal& array);

}  // namespace hlo::eval
