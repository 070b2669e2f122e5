// When two values count as the same.

#pragma once

#include <cstdint>
#include <optional>

#include "lib/types/literal.h"
#include "lib/validate/validation.h"

namespace hlo::validate {

// Zero for integers.
struct Tolerance {
  Tolerance(ElementType type, const ValidationOptions& options);

  // By how much element `i` of `after` is outside the tolerance around that of `before`; 0 if it is
  // inside. NaN equals NaN, and -0 equals +0. Infinite between integers that differ, and between a
  // number and what is not one.
  double Excess(const Literal& before, const Literal& after, int64_t i) const;

  double relative = 0;
  double absolute = 0;
};

// The distance from 1 to the next number of a float or complex type.
double Epsilon(ElementType type);

// A place where two values differ: which of their live arrays, and the position in it, which is -1
// if the arrays differ in size.
struct Place {
  size_t array;
  int64_t position;
};

// The values have compatible shapes.
std::optional<Place> FindDifference(const Literal& before, const Literal& after,
                                    const ValidationOptions& options);

// Whether two numbers differ at some place, but by no more than the tolerance.
bool DifferByRounding(const Literal& before, const Literal& after,
                      const ValidationOptions& options);

}  // namespace hlo::validate
