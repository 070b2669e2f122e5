#include "lib/analysis/reducers.h"

#include "lib/analysis/match.h"

namespace hlo {

std::optional<Opcode> ReducerOpcode(const Computation& computation) {
  if (computation.instruction_count() != 3 || computation.parameter_count() != 2) return {};
  Instruction& root = *computation.root();
  Capture a(computation.parameter(0));
  Capture b(computation.parameter(1));
  const bool is_reducer = IsCommutative(root.opcode()) && !root.Is(Opcode::kMulhi) &&
                          a->element_type() == root.element_type() &&
                          b->element_type() == root.element_type() &&
                          Matches(root, match::Op{root.opcode()}(a, b));
  return is_reducer ? std::optional(root.opcode()) : std::nullopt;
}

}  // namespace hlo
