// Predicts how many instructions copying will create.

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

}  // namespace hlo
