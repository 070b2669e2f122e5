#include "passes/simplify/algsimp/rule_index.h"

#include "lib/support/check.h"

namespace hlo::algsimp {

RuleIndex::RuleIndex(absl::Span<const Rule* const> rules) {
  HLO_CHECK(rules.size() <= RuleSet::kCapacity);
  for (size_t place = 0; place < rules.size(); ++place) {
    const Rule& rule = *rules[place];
    rule.roots.ForEach([&](size_t opcode) { by_root_[opcode].Add(place); });
    if (rule.operands == kAnyOpcode) {
      for_any_operand_.Add(place);
    } else {
      rule.operands.ForEach([&](size_t opcode) { by_operand_[opcode].Add(place); });
    }
    for (size_t bit = 0; bit < by_type_.size(); ++bit) {
      if ((rule.types >> bit & 1) != 0) by_type_[bit].Add(place);
    }
  }
}

}  // namespace hlo::algsimp
