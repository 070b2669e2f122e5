// When one value can be read in place of an equal one whose shape is not quite the same.

#include "lib/analysis/substitution.h"

#include <algorithm>

#include "lib/ir/computation.h"

namespace hlo {
namespace {

bool IsOrdinaryArray(Shape shape) {
  return shape.is_array() && !shape.is_dynamic() && !shape.layout().has_fields();
}

bool IsBitcast(const Instruction* instruction) { return instruction->Is(Opcode::kBitcast); }

}  // namespace

bool IsLayoutObserved(const Instruction& value) {
  return IsBitcast(&value) || std::ranges::any_of(value.users(), IsBitcast);
}

bool BitcastWouldMisread(const Instruction& value, Shape shape) {
  return value.shape() != shape && shape.is_array() && value.shape().layout() != shape.layout() &&
         std::ranges::any_of(value.users(), IsBitcast);
}

bool AcceptsShape(const Instruction& value, Shape shape) {
  return value.shape() == shape ||
         (Compatible(value.shape(), shape) && IsOrdinaryArray(value.shape()) &&
          IsOrdinaryArray(shape) && !IsLayoutObserved(value));
}

}  // namespace hlo
