// Arithmetic on lists of sizes and of dimension numbers. A unit dimension is one of size 1.

#pragma once

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "lib/types/layout.h"

namespace hlo {

using IntSpan = absl::Span<const int64_t>;

inline constexpr int64_t kNoDimension = -1;

// As attributes hold them.
inline std::vector<int64_t> ToList(IntSpan values) { return {values.begin(), values.end()}; }

// Of sizes whose product is 0 or known to fit.
int64_t Product(IntSpan sizes);
// 0 if there are none.
int64_t Largest(IntSpan sizes);
Dimensions Concatenated(IntSpan first, IntSpan second, IntSpan third = {});
// begin, begin + 1, and so on, short of `end`.
Dimensions Sequence(int64_t begin, int64_t end);

bool Contains(IntSpan values, int64_t value);
// The position of `value`, or kNoDimension.
int64_t PositionOf(IntSpan values, int64_t value);
bool Ascends(IntSpan values);
// values[positions[0]], values[positions[1]], and so on.
Dimensions Pick(IntSpan values, IntSpan positions);
// The dimensions below `rank` that are in neither list, ascending.
Dimensions OtherDimensions(int64_t rank, IntSpan taken, IntSpan also_taken = {});
Dimensions InversePermutation(IntSpan permutation);
// The permutation that sorts `values`, which are distinct: Pick(values, result) ascends.
Dimensions SortingOrder(IntSpan values);

Dimensions NonUnitDimensions(IntSpan sizes);
Dimensions NonUnitSizes(IntSpan sizes);
inline bool DifferInUnitsOnly(IntSpan a, IntSpan b) { return NonUnitSizes(a) == NonUnitSizes(b); }

// For each dimension of `from`, the one of `to` that a reshape turns it into without splitting or
// merging it, or kNoDimension. Neither array is empty.
Dimensions TrackThroughReshape(IntSpan from, IntSpan to);

}  // namespace hlo
