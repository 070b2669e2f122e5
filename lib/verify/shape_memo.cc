// A direct-mapped cache of operations.

#include "lib/verify/shape_memo.h"

#include <bit>

namespace hlo {

bool ShapeMemo::Recall(const Instruction& instruction) {
  last_ = &unused_;
  const InstructionSpan operands = instruction.operands();
  const ComputationSpan callees = instruction.callees();
  const size_t signature = callees.empty() ? 0 : 1 + callees[0]->parameters().size();
  const size_t count = 1 + operands.size() + signature;
  if (callees.size() > 1 || count > unused_.shapes.size() || instruction.is_opaque()) return false;

  const auto for_each_shape = [&](auto visit) {
    visit(instruction.shape());
    for (const Instruction* operand : operands) visit(operand->shape());
    if (callees.empty()) return;
    visit(callees[0]->root()->shape());
    for (const Instruction* parameter : callees[0]->parameters()) visit(parameter->shape());
  };
  const uint32_t form =
      static_cast<uint32_t>(instruction.opcode()) | operands.size() << 8 | count << 16;
  constexpr uint64_t kOddMultiplier = 0x9e3779b97f4a7c15;
  uint64_t hash = (form + instruction.attributes().identity()) * kOddMultiplier;
  for_each_shape([&](const Shape& shape) {
    hash = (std::rotl(hash, 29) + shape.identity()) * kOddMultiplier;
  });

  Key& key = slots_[hash >> (64 - kSlotBits)];
  bool same = key.form == form && key.attributes == instruction.attributes();
  key.form = form;
  key.attributes = instruction.attributes();
  Shape* slot = key.shapes.data();
  for_each_shape([&](const Shape& shape) {
    same &= *slot == shape;
    *slot++ = shape;
  });
  last_ = &key;
  return same;
}

}  // namespace hlo
