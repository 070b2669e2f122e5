// Keeps the orderings of an instruction that is about to go.

#include "lib/rewrite/control_edges.h"

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_set.h"

namespace hlo {
namespace {

// Bounds the search for a cycle, so that many replacements in a large graph stay linear.
constexpr int64_t kMaxEdgesSearched = 1000;

// Whether it is certain that no control predecessor of `old_value` comes after `value`.
bool PredecessorsAreIndependentOf(const Instruction& old_value, const Instruction& value) {
  if (old_value.control_predecessors().empty()) return true;
  absl::flat_hash_set<const Instruction*> after_value;
  std::vector<const Instruction*> pending = {&value};
  int64_t edges = 0;
  while (!pending.empty()) {
    const Instruction* current = pending.back();
    pending.pop_back();
    for (const InstructionSpan followers : {current->users(), current->control_successors()}) {
      for (const Instruction* follower : followers) {
        if (++edges > kMaxEdgesSearched) return false;
        if (follower != &old_value && after_value.insert(follower).second) {
          pending.push_back(follower);
        }
      }
    }
  }
  for (const Instruction* predecessor : old_value.control_predecessors()) {
    if (after_value.contains(predecessor)) return false;
  }
  return true;
}

void OrderAllBefore(InstructionSpan predecessors, InstructionSpan followers) {
  for (Instruction* predecessor : predecessors) {
    for (Instruction* follower : followers) {
      if (follower != predecessor) follower->AddControlPredecessor(predecessor);
    }
  }
}

bool IsFarMoreThanSum(size_t before, size_t after) {
  constexpr size_t kFewEdges = 256;
  return before * after > kFewEdges + 2 * (before + after);
}

}  // namespace

void BridgeControlEdges(Instruction& instruction) {
  if (!instruction.has_control_edges()) return;
  OrderAllBefore(instruction.control_predecessors(), instruction.control_successors());
  instruction.DropControlEdges();
}

void MoveControlEdges(Instruction& old_value, Instruction& replacement) {
  if (!old_value.has_control_edges()) return;
  if (PredecessorsAreIndependentOf(old_value, replacement)) {
    OrderAllBefore(old_value.control_predecessors(), {&replacement});
  } else {
    OrderAllBefore(old_value.control_predecessors(), old_value.users());
    OrderAllBefore(old_value.control_predecessors(), old_value.control_successors());
  }
  OrderAllBefore({&replacement}, old_value.control_successors());
  old_value.DropControlEdges();
}

bool BridgingMultipliesEdges(const Instruction& instruction) {
  return IsFarMoreThanSum(instruction.control_predecessors().size() + instruction.operands().size(),
                          instruction.control_successors().size());
}

bool MovingMultipliesEdges(const Instruction& old_value, const Instruction& replacement) {
  return IsFarMoreThanSum(old_value.control_predecessors().size(),
                          old_value.users().size() + old_value.control_successors().size()) &&
         !PredecessorsAreIndependentOf(old_value, replacement);
}

}  // namespace hlo
