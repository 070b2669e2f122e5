// When one value can be read in place of an equal one whose shape is not quite the same.

#include "lib/analysis/substitution.h"

#include <algorithm>

#include "lib/ir/computation.h"

namespace hlo {
namespace {

bool IsOrdinaryArray(Shape shape) {
  return shape.is_array() && !shape.is_dynamic() && !shape.layout().has_fields();
}

}  // namespace

bool IsLayoutObserved(const Instruction& value) {
  const auto is_bitcast = [](const Instruction* i) { return i->Is(Opcode::kBitcast); };
  return is_bitcast(&value) || std::ranges::any_of(value.users(), is_bitcast);
}

bool AcceptsShape(const Instruction& value, Shape shape) {
  return value.shape() == shape ||
         (Compatible(value.shape(), shape) && IsOrdinaryArray(value.shape()) &&
          IsOrdinaryArray(shape) && !IsLayoutObserved(value));
}

}  // namespace hlo
