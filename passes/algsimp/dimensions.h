// Arithmetic on lists of sizes and of dimension numbers. A unit dimension is one of size 1.

#pragma once

#include <cstdint>
#include <optional>

#include "absl/types/span.h"
#include "lib/ir/instruction.h"

namespace hlo::algsimp {

using IntSpan = absl::Span<const int64_t>;

inline constexpr int64_t kNoDimension = -1;

bool Contains(IntSpan values, int64_t value);
// The position of `value`, or kNoDimension.
int64_t PositionOf(IntSpan values, int64_t value);
bool Ascends(IntSpan values);
// values[positions[0]], values[positions[1]], and so on.
Dimensions Pick(IntSpan values, IntSpan positions);
// The numbers below `rank` that are not among `taken`, in order.
Dimensions Complement(IntSpan taken, int64_t rank);
Dimensions InversePermutation(IntSpan permutation);
// The permutation that sorts `values`, which are distinct: Pick(values, result) ascends.
Dimensions SortingOrder(IntSpan values);

Dimensions NonUnitDimensions(IntSpan sizes);
Dimensions NonUnitSizes(IntSpan sizes);
inline bool DifferInUnitsOnly(IntSpan a, IntSpan b) { return NonUnitSizes(a) == NonUnitSizes(b); }

// For each dimension of `from`, the one of `to` that a reshape turns it into without splitting or
// merging it, or kNoDimension. Neither array is empty.
Dimensions TrackThroughReshape(IntSpan from, IntSpan to);

// Gives each dimension of `inner` its own one of `outer`. Those that are not units get `places`, in
// order. The units get unit dimensions that keep their order among their neighbours, if there are
// enough of those.
std::optional<Dimensions> PlaceDimensions(IntSpan inner, IntSpan outer, IntSpan places);

// Just `dimensions=`.
Attributes WithDimensions(IntSpan dimensions);

// Where a broadcast puts those dimensions of its operand that are not units.
Dimensions PlacesOf(const Instruction& broadcast);

// The dimensions of its operand that a reduce keeps; and those of them that are not units.
Dimensions KeptDimensions(const Instruction& reduce);
Dimensions KeptNonUnits(const Instruction& reduce);

// The slice that takes all of an array.
SliceRanges WholeRanges(Shape shape);

// Makes `window` see an array as if it had been padded by `edge`, if one window can say both.
bool AbsorbPadding(const PaddingDimension& edge, WindowDimension& window);

}  // namespace hlo::algsimp
