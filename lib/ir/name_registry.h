// Makes names unique in the way that XLA does, since they are part of the printed text.

#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lib/ir/opcode.h"
#include "lib/support/arena.h"
#include "lib/support/position_index.h"

namespace hlo {

// A name is a stem and a number: `add.3`, or `add` for 0. A name whose number is taken gets the
// smallest free number of its stem. Removing an instruction does not free its number.
class NameRegistry {
 public:
  // Gives `wanted` itself if that is free, and else a name saved in `arena`. The registry keeps a
  // view of `wanted`.
  std::string_view Register(std::string_view wanted, Arena& arena);
  // The same for the name of `opcode`, which most new instructions ask for, without a search.
  std::string_view Register(Opcode opcode, Arena& arena);
  // Registers `name` only if Register would give it unchanged.
  bool TakeIfFree(std::string_view name);
  // The same for all names of `other`. After a failure, some of them are registered.
  bool TakeAllIfFree(const NameRegistry& other);

 private:
  // Which of 64 neighbouring numbers of one stem are taken. Only blocks that are in use exist, so
  // memory follows the count of names, however large their numbers are.
  struct Block {
    const char* stem;
    uint32_t stem_size;
    // A position that saves a search. In block 0: that of the stem's first block that may have a
    // free number. In the others: that of block 0, or their own until it is needed.
    uint32_t link;
    int64_t index;
    uint64_t taken;
  };

  struct IsBlock;

  // Its position in `blocks_`.
  uint32_t FindOrAddBlock(std::string_view stem, int64_t index);
  // `position` is that of any block of `stem`.
  int64_t TakeSmallestFree(std::string_view stem, uint32_t position);

  std::vector<Block> blocks_;
  PositionIndex index_;
  // By opcode: one more than the position of its name's block 0, or 0 until that is needed.
  std::array<uint32_t, kOpcodeCount> opcode_blocks_ = {};
};

// Whether XLA keeps `name` for itself: the name of a type, or one that starts with `__` but not
// with `__xla_`.
bool IsReservedName(std::string_view name);

// A name that is not reserved, for one that is.
std::string UnreservedName(std::string_view name);

}  // namespace hlo
