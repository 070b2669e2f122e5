// Reads and shows values whatever their structure.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/types/dimensions.h"
#include "lib/types/literal.h"

namespace hlo::validate {

inline bool IsInexact(ElementType type) { return IsFloat(type) || IsComplex(type); }

// The arrays in `value`, in order, each cut down to its run-time size.
std::vector<Literal> LiveArrays(const Literal& value);

// 0, 1, 2 and so on, for each element of `array`.
std::vector<int64_t> AllPositions(Shape array);
// As a vector. A negative position gives zero.
Literal ElementsAt(const Literal& array, absl::Span<const int64_t> positions);

// One line: the shape and the elements, or the first few of many.
std::string Excerpt(const Literal& value);

// Between an index and its row-major position.
Dimensions IndexAt(Shape array, int64_t position);
int64_t PositionIn(Shape array, IntSpan index);
// `[1,0]` for a position.
std::string IndexText(Shape array, int64_t position);

// `1 region` or `2 regions`.
std::string Counted(int64_t count, std::string_view noun);

}  // namespace hlo::validate
