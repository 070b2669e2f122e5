// Spares cse from hashing most instructions. Equal ones have the same opcode and the same newest
// operand, and most are alone in that. So the readers of each value are only listed, until two of
// them have one opcode.

#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "lib/ir/computation.h"

namespace hlo {

class ReaderLists {
 public:
  void Reset(const Computation& computation) { links_.assign(computation.id_bound(), {}); }

  // Lists `reader` under `value`, an id, and returns true if it is the first with its opcode there.
  // Otherwise that list ends for good, and `release` gets each instruction that was in it.
  template <typename Release>
  [[gnu::always_inline]] bool Add(uint32_t value, const Instruction& reader, Release release) {
    uint32_t& first = links_[value].first;
    if (first == kEnded) return false;
    uint32_t id = first;
    while (id != kNone && links_[id].opcode != reader.opcode()) id = links_[id].next;
    if (id == kNone) {
      links_[reader.id()].opcode = reader.opcode();
      links_[reader.id()].next = std::exchange(first, reader.id());
      return true;
    }
    for (id = std::exchange(first, kEnded); id != kNone; id = links_[id].next) {
      if (Instruction* listed = reader.parent()->instruction(id)) release(listed);
    }
    return false;
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;
  static constexpr uint32_t kEnded = UINT32_MAX - 1;

  struct Link {
    uint32_t first = kNone;  // Of the readers of this value.
    uint32_t next = kNone;   // After this instruction, in the list that it is in.
    Opcode opcode = {};
  };

  std::vector<Link> links_;  // By id.
};

}  // namespace hlo
