// Remembers which shape rules held. Programs repeat the same few operations on the same few shapes,
// and looking one up is several times faster than running its rule, which interns the result.

#pragma once

#include <array>
#include <bitset>
#include <cstdint>

#include "lib/ir/computation.h"

namespace hlo {

// It must not outlive the instructions that it is shown.
class ShapeMemo {
 public:
  // Whether the rule held for an instruction that it cannot tell from this one. It may forget.
  bool Holds(const Instruction& instruction) const {
    if (!IsUniform(instruction)) return HasKeyOf(instruction);
    return uniform_[static_cast<size_t>(instruction.opcode())]
                   [static_cast<size_t>(instruction.element_type())];
  }
  void NoteThatItHolds(const Instruction& instruction);

 private:
  static constexpr int kSlotBits = 9;

  // All that a shape rule reads, with interned values as their identities.
  using Key = std::array<uint64_t, 8>;

  // Whether it is elementwise on one plain shape, so that only the element type matters.
  static bool IsUniform(const Instruction& instruction) {
    if (!IsElementwise(instruction.opcode())) return false;
    const Shape& shape = instruction.shape();
    for (const Instruction* operand : instruction.operands()) {
      if (operand->shape() != shape) return false;
    }
    return instruction.operand_count() == Info(instruction.opcode()).operand_count &&
           instruction.attributes() == Attributes() && instruction.callees().empty() &&
           shape.is_plain() && shape.is_array();
  }

  // Returns the slot for `key`, or -1 if the instruction is too large for one.
  [[gnu::always_inline]] static int MakeKey(const Instruction& instruction, Key& key);
  bool HasKeyOf(const Instruction& instruction) const;

  std::array<std::bitset<std::size(kElementTypes)>, kOpcodeCount>
      uniform_;  // By opcode and element type.
  std::array<Key, 1 << kSlotBits> keys_ = {};
};

}  // namespace hlo
