// Turns equality of operations, and of whatever is built from them, into equality of numbers.

#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"
#include "lib/ir/instruction.h"
#include "lib/support/arena.h"
#include "lib/support/position_index.h"
#include "lib/support/text_hash.h"

namespace hlo {

// A description of something as a sequence of words. Interned handles are words as they are.
class Words {
 public:
  void Clear() { size_ = 0; }
  [[gnu::always_inline]] void Add(uint64_t word) {
    if (size_ == words_.size()) [[unlikely]]
      words_.resize(2 * size_ + 16);
    words_[size_++] = word;
  }
  template <typename Handle>
  void AddHandle(const Handle& handle) {
    Add(handle.identity());
  }
  absl::Span<const uint64_t> span() const { return {words_.data(), size_}; }

 private:
  std::vector<uint64_t> words_;
  uint32_t size_ = 0;
};

// Gives equal things the same number, and different things different ones. Numbers start at 1 and
// follow the order of the calls, never an address. Texts and literals must outlive the numbering.
class Numbering {
 public:
  uint32_t Of(const Words& words);
  uint32_t Of(std::string_view text);
  // By bits and sizes. An elided literal equals nothing, not even itself.
  uint32_t Of(const Literal& literal);
  // A number that nothing else has.
  uint32_t Unique() { return ++last_; }

  // Adds what the instruction does: all but its shape, operands, callees and constant value.
  void Describe(const Instruction& instruction, Words& words);

 private:
  struct Sequence {
    const uint64_t* words;  // In arena_.
    uint32_t size;
    uint32_t number;
  };
  struct LiteralHash {
    size_t operator()(const Literal* literal) const { return literal->Hash(); }
  };
  struct LiteralEqual {
    bool operator()(const Literal* a, const Literal* b) const { return a->IsIdentical(*b); }
  };

  Arena arena_;
  PositionIndex index_;  // Of sequences_.
  std::vector<Sequence> sequences_;
  absl::flat_hash_map<std::string_view, uint32_t, ByText, ByText> texts_;
  absl::flat_hash_map<const Literal*, uint32_t, LiteralHash, LiteralEqual> literals_;
  uint32_t last_ = 0;
};

}  // namespace hlo
