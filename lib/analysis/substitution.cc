// When one value can be read in place of an equal one whose shape is not quite the same.

#include "lib/analysis/substitution.h"

#include <algorithm>

#include "lib/ir/computation.h"

namespace hlo {
namespace {

bool IsOrdinaryArray(Shape shape) {
  return shape.is_array() && !shape.is_dynamic() && !shape.layout().has_fields();
}

// A `stochastic-convert` is valid only on operands of one layout.
bool ReadsLayout(const Instruction* user) {
  return user->Is(Opcode::kBitcast) || user->Is(Opcode::kStochasticConvert);
}

}  // namespace

bool IsLayoutObserved(const Instruction& value) {
  return value.Is(Opcode::kBitcast) || std::ranges::any_of(value.users(), ReadsLayout);
}

bool UserWouldMisread(const Instruction& value, Shape shape) {
  return value.shape() != shape && shape.is_array() && value.shape().layout() != shape.layout() &&
         std::ranges::any_of(value.users(), ReadsLayout);
}

bool AcceptsShape(const Instruction& value, Shape shape) {
  return value.shape() == shape ||
         (Compatible(value.shape(), shape) && IsOrdinaryArray(value.shape()) &&
          IsOrdinaryArray(shape) && !IsLayoutObserved(value));
}

}  // namespace hlo
