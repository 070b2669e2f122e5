#include "passes/simplify/algsimp/rule_index.h"

#include <cmath>
#include <limits>

#include "lib/support/check.h"
#include "passes/simplify/algsimp/range.h"

namespace hlo::algsimp {

OpcodeRules::OpcodeRules(absl::Span<const Rule* const> rules, Opcode opcode) {
  rules_.reserve(std::numeric_limits<Choice>::digits);
  for (const Rule* rule : rules) {
    if (!rule->roots.Contains(opcode)) continue;
    HLO_CHECK(rules_.size() < std::numeric_limits<Choice>::digits);
    const Choice bit = Choice{1} << rules_.size();
    rules_.push_back(rule);
    const Operands::Kind kind = rule->operands.kind;
    if (kind == Operands::Kind::kAny) for_any_ |= bit;
    if (kind == Operands::Kind::kTrivialConstant) for_trivial_ |= bit;
    if (kind == Operands::Kind::kOnlySpread) for_only_spread_ |= bit;
    rule->operands.opcodes.ForEach([&](size_t operand) { by_operand_[operand] |= bit; });
    for (TypeSet types = 1; types < kAnyType; types *= 2) {
      if ((rule->types & types) != 0) by_types_[types] |= bit;
    }
  }
}

// Goes by the first element alone.
bool OpcodeRules::MayBeTrivial(const Instruction& constant) {
  if (constant.shape().element_count() == 0 || !constant.literal().is_known()) return false;
  const double first = constant.literal().GetDouble(0);
  return first == 0 || std::abs(first) == 1 ||
         (IsUnsigned(constant.element_type()) &&
          first == static_cast<double>(RangeOfType(constant.element_type()).high));
}

}  // namespace hlo::algsimp
