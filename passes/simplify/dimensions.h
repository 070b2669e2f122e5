// What broadcasts, reduces and pads do to dimensions. A unit dimension is one of size 1.

#pragma once

#include <cstdint>
#include <optional>

#include "lib/ir/instruction.h"
#include "lib/types/dimensions.h"

namespace hlo {

// Gives each dimension of `inner` its own one of `outer`. Those that are not units get `places`, in
// order. The units get unit dimensions that keep their order among their neighbours, if there are
// enough of those.
std::optional<Dimensions> PlaceDimensions(IntSpan inner, IntSpan outer, IntSpan places);

// Where a broadcast puts those dimensions of its operand that are not units.
Dimensions PlacesOf(const Instruction& broadcast);

// The dimensions of its operand that a reduce keeps; and those of them that are not units.
Dimensions KeptDimensions(const Instruction& reduce);
Dimensions KeptNonUnits(const Instruction& reduce);

// The slice that takes all of an array.
SliceRanges WholeRanges(Shape shape);

// Makes `window` see an array as if it had been padded by `edge`, if one window can say both.
bool AbsorbPadding(const PaddingDimension& edge, WindowDimension& window);

}  // namespace hlo
