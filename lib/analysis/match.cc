#include "lib/analysis/match.h"

namespace hlo {

const Literal* SplatValueOf(const Instruction& x) {
  const Instruction& source = x.Is(Opcode::kBroadcast) ? *x.operand(0) : x;
  // A change of precision on the way would round the value.
  if (!source.Is(Opcode::kConstant) || source.element_type() != x.element_type()) return nullptr;
  return source.literal().IsSplat() ? &source.literal() : nullptr;
}

}  // namespace hlo
