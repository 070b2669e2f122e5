// What the dots and convolution share.

#pragma once

#include "lib/eval/arrays.h"
#include "lib/eval/convert.h"
#include "lib/eval/kernels.h"

namespace hlo::eval {

// An operand as it is multiplied: converted to the result's type, even if that is narrower, and
// from there to its compute type.
inline Literal AsFactor(const Literal& operand, ElementType result_type) {
  return ConvertTo(ConvertTo(operand, result_type), ComputeType(result_type));
}

// Of `terms` multiplications and additions, with working copies of both factors and of the result.
inline Cost ProductCost(const Invocation& call, double terms) {
  const ElementType type = ComputeType(call.shape.element_type());
  const double work_per_term = IsFloat(type) ? 0.25 : IsInteger(type) ? 1 : 4;
  const double elements =
      ElementCount(call.shape) + CountOf(call.operand(0)) + CountOf(call.operand(1));
  return {.work = terms * work_per_term + elements, .bytes = 2 * elements * ByteWidth(type)};
}

}  // namespace hlo::eval
