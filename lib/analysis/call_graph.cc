// Who calls whom in a module.

#include "lib/analysis/call_graph.h"

#include "lib/ir/walk.h"

namespace hlo {

CallGraph::CallGraph(const Module& module) : nodes_(module.id_bound()) {
  for (const Computation* computation : module.computations()) {
    for (Instruction* instruction : computation->instructions()) {
      for (Computation* callee : instruction->callees()) {
        std::vector<Instruction*>& callers = nodes_[callee->id()].callers;
        if (callers.empty() || callers.back()->parent() != computation) {
          nodes_[computation->id()].callees.push_back(callee);
        }
        callers.push_back(instruction);
      }
    }
  }
  if (module.entry() == nullptr) return;
  for (const Computation* computation : ReachableComputations(module.entry())) {
    nodes_[computation->id()].reachable = true;
  }
}

}  // namespace hlo
