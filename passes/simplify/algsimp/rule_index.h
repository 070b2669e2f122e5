// Finds the rules that are worth trying on an instruction. For most instructions there are none.

#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "absl/types/span.h"
#include "passes/simplify/algsimp/rule.h"

namespace hlo::algsimp {

// Places in a list of rules.
struct RuleSet {
  static constexpr size_t kCapacity = 192;

  bool empty() const { return (words[0] | words[1] | words[2]) == 0; }
  void Add(size_t place) { words[place / 64] |= uint64_t{1} << (place % 64); }
  // The set must not be empty.
  size_t TakeFirst() {
    const size_t i = words[0] != 0 ? 0 : words[1] != 0 ? 1 : 2;
    const size_t place = 64 * i + std::countr_zero(words[i]);
    words[i] &= words[i] - 1;
    return place;
  }

  friend RuleSet operator|(const RuleSet& a, const RuleSet& b) {
    return {{a.words[0] | b.words[0], a.words[1] | b.words[1], a.words[2] | b.words[2]}};
  }
  friend RuleSet operator&(const RuleSet& a, const RuleSet& b) {
    return {{a.words[0] & b.words[0], a.words[1] & b.words[1], a.words[2] & b.words[2]}};
  }

  std::array<uint64_t, kCapacity / 64> words = {};
};

class RuleIndex {
 public:
  explicit RuleIndex(absl::Span<const Rule* const> rules);

  // Those whose `roots`, `operands` and `types` all fit.
  [[gnu::always_inline]] RuleSet For(const Instruction& root) const {
    RuleSet found = by_root_[static_cast<size_t>(root.opcode())];
    if (found.empty()) return found;
    const InstructionSpan operands = root.operands();
    if (operands.size() < 2 || operands.back() != operands[operands.size() - 2]) {
      RuleSet fitting = for_any_operand_;
      for (const Instruction* operand : operands) {
        fitting = fitting | ByOperand(operand->opcode());
        if (operand->Is(kBroadcast) && operand->operand(0)->Is(kConstant)) {
          fitting = fitting | ByOperand(kConstant);
        }
      }
      found = found & fitting;
      if (found.empty()) return found;
    }
    const ElementType type = (root.Is(kCompare) ? *operands[0] : root).element_type();
    return found & by_type_[std::countr_zero(TypeSetOf(type))];
  }

 private:
  const RuleSet& ByOperand(Opcode opcode) const { return by_operand_[static_cast<size_t>(opcode)]; }

  std::array<RuleSet, kOpcodeCount> by_root_;
  std::array<RuleSet, kOpcodeCount> by_operand_;
  RuleSet for_any_operand_;
  std::array<RuleSet, std::popcount(kAnyType)> by_type_;  // By the bit in a TypeSet.
};

}  // namespace hlo::algsimp
