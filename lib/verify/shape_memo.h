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
    if (IsUniform(instruction)) {
      return uniform_[static_cast<size_t>(instruction.opcode())]
                     [static_cast<size_t>(instruction.element_type())];
    }
    if (!IsShort(instruction)) return HasKeyOf(instruction);
    const ShortKey key = ShortKeyOf(instruction);
    return short_keys_[key.slot()] == key;
  }
  void NoteThatItHolds(const Instruction& instruction);

 private:
  static constexpr int kSlotBits = 9;
  static constexpr int kLongSlotBits = 7;
  static constexpr uint64_t kOddMultiplier = 0x9e3779b97f4a7c15;

  // All that a shape rule reads, with interned values as their identities. Most operations have a
  // short key, which is made and compared in registers.
  using Key = std::array<uint64_t, 8>;
  struct ShortKey {
    friend bool operator==(const ShortKey&, const ShortKey&) = default;
    size_t slot() const {
      return (opcode + attributes + 3 * result + 5 * first + 7 * second) * kOddMultiplier >>
             (64 - kSlotBits);
    }

    uint64_t opcode, attributes, result, first, second;
  };

  static bool IsShort(const Instruction& x) {
    return x.operand_count() <= 2 && x.callees().empty() && !IsCollective(x.opcode()) &&
           !x.is_opaque();
  }
  static ShortKey ShortKeyOf(const Instruction& x) {
    const auto operand = [&](int64_t i) {
      return i < x.operand_count() ? x.operand(i)->shape().identity() : 0;
    };
    return {static_cast<uint64_t>(x.opcode()), x.attributes().identity(), x.shape().identity(),
            operand(0), operand(1)};
  }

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

  // By opcode and element type.
  std::array<std::bitset<std::size(kElementTypes)>, kOpcodeCount> uniform_;
  std::array<ShortKey, 1 << kSlotBits> short_keys_ = {};
  std::array<Key, 1 << kLongSlotBits> keys_ = {};
};

}  // namespace hlo
