// Who calls whom in a module.

#pragma once

#include <vector>

#include "lib/ir/module.h"

namespace hlo {

// A snapshot, made in linear time. Every naming of a computation counts as a call, by any opcode.
// Ask only about computations that the module had then, and not after Module::Compact.
class CallGraph {
 public:
  explicit CallGraph(const Module& module);

  // The instructions that name `computation`, once for each naming, in module and creation order.
  InstructionSpan CallersOf(const Computation& computation) const {
    return nodes_[computation.id()].callers;
  }
  // The computations that it names, each once, in the order of their first naming.
  ComputationSpan CalleesOf(const Computation& computation) const {
    return nodes_[computation.id()].callees;
  }
  // Whether it is the entry, or is called from it at any depth.
  bool IsReachable(const Computation& computation) const {
    return nodes_[computation.id()].reachable;
  }

 private:
  struct Node {
    std::vector<Instruction*> callers;
    std::vector<Computation*> callees;
    bool reachable = false;
  };

  std::vector<Node> nodes_;  // By computation id.
};

}  // namespace hlo
