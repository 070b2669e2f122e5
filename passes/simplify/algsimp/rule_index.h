// Finds the rules that are worth trying on an instruction. For most instructions there are none.

#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "absl/types/span.h"
#include "passes/simplify/algsimp/rule.h"

namespace hlo::algsimp {

// The rules for one opcode.
class OpcodeRules {
 public:
  // Bit i stands for rule(i).
  using Choice = uint32_t;

  OpcodeRules(absl::Span<const Rule* const> rules, Opcode opcode);

  const Rule& rule(int i) const { return *rules_[i]; }

  // Those whose `operands` and `types` fit.
  [[gnu::always_inline]] Choice For(const Instruction& root) const {
    Choice fitting = for_any_;
    Choice if_spread = for_only_spread_;
    const Instruction* previous = nullptr;
    for (const Instruction* operand : root.operands()) {
      if (operand == std::exchange(previous, operand)) fitting = ~Choice{0};
      const Instruction& source = operand->Is(kBroadcast) ? *operand->operand(0) : *operand;
      if (source.Is(kConstant)) {
        fitting |= ByOperand(kConstant);
        if (for_trivial_ != 0 && MayBeTrivial(source)) fitting |= for_trivial_;
      } else {
        fitting |= ByOperand(operand->opcode());
        if (&source == operand && operand->shape().rank() != 0) if_spread = 0;
      }
    }
    fitting |= if_spread;
    if (fitting == 0) return 0;
    const ElementType type = (root.Is(kCompare) ? *root.operand(0) : root).element_type();
    return fitting & by_types_[kTypeSets[static_cast<size_t>(type)]];
  }

 private:
  static constexpr TypeSet kTypeSets[] = {
#define HLO_ELEMENT_TYPE(enumerator, ...) TypeSetOf(ElementType::enumerator),
#include "lib/types/element_type.def"
  };

  static bool MayBeTrivial(const Instruction& constant);
  Choice ByOperand(Opcode opcode) const { return by_operand_[static_cast<size_t>(opcode)]; }

  std::vector<const Rule*> rules_;
  Choice for_any_ = 0;
  Choice for_trivial_ = 0;
  Choice for_only_spread_ = 0;
  std::array<Choice, kOpcodeCount> by_operand_ = {};
  std::array<Choice, kOtherTypes + 1> by_types_ = {};  // By a TypeSet of one bit.
};

class RuleIndex {
 public:
  explicit RuleIndex(absl::Span<const Rule* const> rules) : rules_(rules) {}

  [[gnu::always_inline]] const OpcodeRules& Of(Opcode opcode) {
    std::unique_ptr<OpcodeRules>& found = by_opcode_[static_cast<size_t>(opcode)];
    if (found == nullptr) [[unlikely]]
      found = std::make_unique<OpcodeRules>(rules_, opcode);
    return *found;
  }

 private:
  absl::Span<const Rule* const> rules_;
  std::array<std::unique_ptr<OpcodeRules>, kOpcodeCount> by_opcode_;
};

}  // namespace hlo::algsimp
