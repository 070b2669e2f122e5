// Reads and shows values whatever their structure.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/types/literal.h"

namespace hlo::validate {

inline bool IsInexact(ElementType type) { return IsFloat(type) || IsComplex(type); }

// The arrays in `value`, in order, each cut down to its run-time size.
std::vector<Literal> LiveArrays(const Literal& value);

// One line: the shape and the elements, or the first few of many.
std::string Excerpt(const Literal& value);

// `[1,0]` for a row-major position in `array`.
std::string IndexText(Shape array, int64_t position);

// `1 region` or `2 regions`.
std::string Counted(int64_t count, std::string_view noun);

}  // namespace hlo::validate
