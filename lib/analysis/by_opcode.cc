#include "lib/analysis/by_opcode.h"

#include <algorithm>

namespace hlo {

std::vector<Instruction*> InstructionsWithAny(absl::Span<const Opcode> opcodes,
                                              const Computation& computation) {
  std::vector<Instruction*> found;
  for (const Opcode opcode : opcodes) {
    const std::vector<Instruction*> more = computation.InstructionsWith(opcode);
    const auto middle = found.insert(found.end(), more.begin(), more.end());
    std::ranges::inplace_merge(found, middle, {}, &Instruction::id);
  }
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

}  // namespace hlo
