// A direct-mapped cache of operations.

#include "lib/verify/shape_memo.h"

#include <bit>

namespace hlo {

inline int ShapeMemo::MakeKey(const Instruction& instruction, Key& key) {
  const InstructionSpan operands = instruction.operands();
  const ComputationSpan callees = instruction.callees();
  // Each collective has a channel of its own, which no rule reads.
  const bool has_channel = IsCollective(instruction.opcode());
  const size_t attributes =
      has_channel ? instruction.attributes().entries().size() - instruction.Has(attr::kChannelId)
                  : 1;
  const size_t signature = callees.empty() ? 0 : 1 + callees[0]->parameters().size();
  const size_t size = 2 + attributes + operands.size() + signature;
  if (callees.size() > 1 || size > key.size() || instruction.is_opaque()) return -1;

  uint64_t hash = 0;
  uint64_t* next = &key[1];
  const auto add = [&](uint64_t word) {
    *next++ = word;
    hash = (std::rotl(hash, 29) + word) * kOddMultiplier;
  };
  uint64_t ids = 0;  // A byte for each attribute that is added on its own.
  if (has_channel) {
    for (const Attributes::Entry& entry : instruction.attributes().entries()) {
      if (entry.id == attr::kChannelId.id) continue;
      ids = ids << 8 | (static_cast<uint64_t>(entry.id) + 1);
      add(entry.word.bits);
    }
  } else {
    add(instruction.attributes().identity());
  }
  add(instruction.shape().identity());
  for (const Instruction* operand : operands) add(operand->shape().identity());
  if (!callees.empty()) {
    add(callees[0]->root()->shape().identity());
    for (const Instruction* parameter : callees[0]->parameters())
      add(parameter->shape().identity());
  }
  next = &key[0];
  add(ids << 16 | operands.size() << 12 | signature << 8 |
      static_cast<uint64_t>(instruction.opcode()));
  return static_cast<int>(hash >> (64 - kLongSlotBits));
}

bool ShapeMemo::HasKeyOf(const Instruction& instruction) const {
  Key key = {};
  const int slot = MakeKey(instruction, key);
  if (slot < 0) return false;
  uint64_t difference = 0;
  for (size_t i = 0; i < key.size(); ++i) difference |= key[i] ^ keys_[slot][i];
  return difference == 0;
}

void ShapeMemo::NoteThatItHolds(const Instruction& instruction) {
  if (IsUniform(instruction)) {
    uniform_[static_cast<size_t>(instruction.opcode())].set(
        static_cast<size_t>(instruction.element_type()));
  } else if (IsShort(instruction)) {
    const ShortKey key = ShortKeyOf(instruction);
    short_keys_[key.slot()] = key;
  } else {
    Key key = {};
    if (const int slot = MakeKey(instruction, key); slot >= 0) keys_[slot] = key;
  }
}

}  // namespace hlo
