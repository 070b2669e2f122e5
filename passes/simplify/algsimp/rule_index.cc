#include "passes/simplify/algsimp/rule_index.h"

#include <limits>

#include "lib/support/check.h"

namespace hlo::algsimp {

OpcodeRules::OpcodeRules(absl::Span<const Rule* const> rules, Opcode opcode) {
  rules_.reserve(std::numeric_limits<Choice>::digits);
  for (const Rule* rule : rules) {
    if (!rule->roots.Contains(opcode)) continue;
    HLO_CHECK(rules_.size() < std::numeric_limits<Choice>::digits);
    const Choice bit = Choice{1} << rules_.size();
    rules_.push_back(rule);
    if (rule->operands == kAnyOpcode) {
      for_any_operand_ |= bit;
    } else {
      rule->operands.ForEach([&](size_t operand) { by_operand_[operand] |= bit; });
    }
    for (TypeSet types = 1; types < kAnyType; types *= 2) {
      if ((rule->types & types) != 0) by_types_[types] |= bit;
    }
  }
}

}  // namespace hlo::algsimp
