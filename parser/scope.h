// The instructions of the body that is being read, by the names that the text gives them.

#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "lib/ir/computation.h"
#include "lib/support/text_hash.h"

namespace hlo {

// An open-addressing table of eight-byte slots, since every operand is looked up here and a
// general hash map takes three times the memory.
class Scope {
 public:
  void Reset() {
    instructions_.clear();
    slots_.assign(kFewestSlots, Slot());
  }

  // In the order of their definitions.
  const std::vector<Instruction*>& instructions() const { return instructions_; }

  Instruction* Find(std::string_view name) const {
    const Slot slot = slots_[Probe(name, Hash(name))];
    return slot.position != 0 ? instructions_[slot.position - 1] : nullptr;
  }

  // Gives the earlier instruction of the same name, if there is one, and then adds nothing.
  Instruction* Add(Instruction* instruction) {
    if (2 * instructions_.size() >= slots_.size()) Grow();
    const uint32_t hash = Hash(instruction->name());
    Slot& slot = slots_[Probe(instruction->name(), hash)];
    if (slot.position != 0) return instructions_[slot.position - 1];
    instructions_.push_back(instruction);
    slot = {hash, static_cast<uint32_t>(instructions_.size())};
    return nullptr;
  }

 private:
  static constexpr size_t kFewestSlots = 64;

  struct Slot {
    uint32_t hash = 0;
    uint32_t position = 0;  // Counted from 1; 0 in an empty slot.
  };

  static uint32_t Hash(std::string_view name) { return static_cast<uint32_t>(HashText(name)); }

  // The slot that has `name`, or the empty one where it belongs.
  size_t Probe(std::string_view name, uint32_t hash) const {
    for (size_t i = hash;; ++i) {
      i &= slots_.size() - 1;
      const Slot slot = slots_[i];
      if (slot.position == 0) return i;
      if (slot.hash == hash && instructions_[slot.position - 1]->name() == name) return i;
    }
  }

  void Grow() {
    old_slots_.assign(slots_.begin(), slots_.end());
    slots_.assign(4 * slots_.size(), Slot());
    for (const Slot slot : old_slots_) {
      if (slot.position == 0) continue;
      size_t i = slot.hash;
      while (slots_[i &= slots_.size() - 1].position != 0) ++i;
      slots_[i] = slot;
    }
  }

  std::vector<Instruction*> instructions_;
  std::vector<Slot> slots_;
  std::vector<Slot> old_slots_;
};

}  // namespace hlo
