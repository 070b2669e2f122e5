// How large values are. Amounts are doubles, as nested loops soon overflow any integer. They stop
// at kMaxAmount, so that no product of two is infinite.

#pragma once

#include <algorithm>

#include "lib/types/shape.h"

namespace hlo {

inline constexpr double kMaxAmount = 1e150;

inline double Capped(double amount) { return std::min(amount, kMaxAmount); }

// As Shape::element_count, but it does not saturate at 2^63.
double ElementsOf(Shape shape);

// Of the elements alone; the sum of the leaves for a tuple.
double DataBytes(Shape shape);

// With the padding of its tiles; the sum of the leaves for a tuple.
double AllocatedBytes(Shape shape);

}  // namespace hlo
