// Predicts how much copying will create.

#include "lib/rewrite/growth.h"

#include "lib/ir/walk.h"
#include "lib/rewrite/clone.h"

namespace hlo {

std::vector<int64_t> CloneCosts(const Module& module) {
  std::vector<int64_t> costs(module.id_bound());
  for (const Computation* computation : CalleesFirstOrder(module)) {
    int64_t cost = computation->instruction_count();
    for (const Instruction* instruction : computation->instructions()) {
      for (const Computation* callee : OwnedCallees(*instruction)) {
        cost = SaturatingAdd(cost, costs[callee->id()]);
      }
    }
    costs[computation->id()] = cost;
  }
  return costs;
}

int64_t DataBytes(const Instruction& instruction) {
  int64_t bytes = std::ssize(instruction.backend_config());
  if (!instruction.Is(Opcode::kConstant) || !instruction.literal().is_known()) return bytes;
  instruction.shape().ForEachLeaf([&](Shape leaf, const ShapeIndex&) {
    bytes += leaf.element_count() * ByteWidth(leaf.element_type());
  });
  return bytes;
}

int64_t DataBytes(const Computation& computation) {
  int64_t bytes = 0;
  for (const Instruction* instruction : computation.instructions())
    bytes += DataBytes(*instruction);
  return bytes;
}

}  // namespace hlo
