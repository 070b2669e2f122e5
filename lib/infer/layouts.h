// The little that shape rules and the verifier need to know about layouts.

#pragma once

#include <optional>
#include <string_view>

#include "lib/types/shape.h"
#include "lib/types/storage.h"

namespace hlo {

// What is wrong with an array's layout, as the end of a sentence about that layout. XLA looks only
// at the arrays in a written tuple, and at the entry's parameters and result.
std::optional<std::string_view> FindLayoutFault(Shape array);

Shape WithElementBits(Shape array, int64_t bits);

// `array` with elements of `type`. Only types narrower than a byte keep the layout's E(n).
Shape Retyped(Shape array, ElementType type);

}  // namespace hlo
