// Reductions that take instructions out.

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/inspect/excerpt.h"
#include "lib/reduce/reductions.h"
#include "lib/rewrite/builder.h"

namespace hlo {
namespace {

// A set in the order of insertion, which keeps async chains whole.
class DoomedSet {
 public:
  explicit DoomedSet(const std::vector<Instruction*>& instructions) {
    for (Instruction* instruction : instructions) Add(instruction);
    for (size_t i = 0; i < list_.size();) {
      const Instruction& link = *list_[i++];
      if (ContinuesAsyncChain(link)) Add(link.operand(0));
      if (Instruction* next = NextInAsyncChain(link)) Add(next);
    }
  }

  void Add(Instruction* instruction) {
    if (members_.insert(instruction).second) list_.push_back(instruction);
  }
  bool Contains(const Instruction* instruction) const { return members_.contains(instruction); }
  bool ContainsAllUsersOf(const Instruction& instruction) const {
    return std::all_of(instruction.users().begin(), instruction.users().end(),
                       [this](const Instruction* user) { return Contains(user); });
  }
  const std::vector<Instruction*>& list() const { return list_; }

 private:
  std::vector<Instruction*> list_;
  absl::flat_hash_set<const Instruction*> members_;
};

// No stand-in would be smaller.
bool IsMinimal(const Instruction& instruction) {
  return instruction.Is(Opcode::kParameter) ||
         (instruction.Is(Opcode::kConstant) && instruction.shape().is_scalar());
}

// A branch or a loop's body cannot lose its parameter, but may as well return it.
Instruction* StandInFor(ModuleEditor& shrinker, const Instruction& instruction) {
  Computation& computation = *instruction.parent();
  const bool can_return_parameter = instruction.is_root() && !computation.is_entry() &&
                                    computation.parameter_count() == 1 &&
                                    computation.parameter(0)->shape() == instruction.shape();
  return can_return_parameter ? computation.parameter(0)
                              : shrinker.StandIn(computation, instruction.shape());
}

void RemoveAll(ModuleEditor& shrinker, const DoomedSet& doomed) {
  for (Instruction* instruction : doomed.list()) {
    shrinker.Release(instruction);
    if (IsMinimal(*instruction)) continue;
    if (instruction->is_root() || !doomed.ContainsAllUsersOf(*instruction)) {
      shrinker.Replace(instruction, StandInFor(shrinker, *instruction));
    }
  }
}

// The entry may return anything. So it returns all that only doomed instructions use, and any part
// of it can go without taking the rest along.
void ReturnSurvivors(ModuleEditor& shrinker, DoomedSet& doomed) {
  Instruction* root = shrinker.module().entry()->root();
  const bool root_is_list = root->Is(Opcode::kTuple) && root->user_count() == 0;
  const InstructionSpan old_results = root_is_list ? root->operands() : InstructionSpan(&root, 1);
  std::vector<Instruction*> results;
  for (Instruction* result : old_results) {
    if (!doomed.Contains(result)) results.push_back(result);
  }
  absl::flat_hash_set<const Instruction*> seen(results.begin(), results.end());
  for (const Instruction* instruction : doomed.list()) {
    for (Instruction* operand : instruction->operands()) {
      if (doomed.Contains(operand) || IsMinimal(*operand) || !seen.insert(operand).second) continue;
      if (doomed.ContainsAllUsersOf(*operand)) results.push_back(operand);
    }
  }
  // An empty root can only give way to dead code.
  if (old_results.empty() && doomed.Contains(root)) {
    for (Instruction* other : root->parent()->instructions()) {
      if (other->is_dead() && !doomed.Contains(other)) results.push_back(other);
    }
  }
  const bool stays_tuple = root_is_list && !doomed.Contains(root);
  if (stays_tuple && InstructionSpan(results) == old_results) return;
  if (root_is_list) doomed.Add(root);
  shrinker.SetRoot(results.size() == 1 && !stays_tuple ? results[0]
                                                       : Builder(*root->parent()).Tuple(results));
}

// An async wrapper must stay one operation on its parameters.
bool IsEditable(const Instruction& instruction) {
  return instruction.parent()->async_start() == nullptr;
}

Instruction* OperandOfSameShape(const Instruction& instruction) {
  if (!IsEditable(instruction) || ContinuesAsyncChain(instruction)) return nullptr;
  if (NextInAsyncChain(instruction) != nullptr) return nullptr;
  for (Instruction* operand : instruction.operands()) {
    if (Compatible(operand->shape(), instruction.shape())) return operand;
  }
  return nullptr;
}

bool ReadsFromTuple(const Instruction& instruction) {
  return instruction.Is(Opcode::kGetTupleElement) && instruction.operand(0)->Is(Opcode::kTuple);
}

}  // namespace

std::vector<Instruction*> InstructionsWhere(const Module& module,
                                            bool (*wanted)(const Instruction&)) {
  std::vector<Instruction*> found;
  for (const Computation* computation : module.computations()) {
    for (Instruction* instruction : computation->instructions()) {
      if (wanted(*instruction)) found.push_back(instruction);
    }
  }
  return found;
}

void RemoveFromEntry(ModuleEditor& shrinker, Chunk& chunk) {
  DoomedSet doomed(chunk.Of(shrinker.module().entry()->instructions().ToVector()));
  ReturnSurvivors(shrinker, doomed);
  RemoveAll(shrinker, doomed);
}

void RemoveFromCallees(ModuleEditor& shrinker, Chunk& chunk) {
  const auto is_removable = [](const Instruction& instruction) {
    return !instruction.parent()->is_entry() && IsEditable(instruction) &&
           (instruction.is_dead() || !IsMinimal(instruction));
  };
  RemoveAll(shrinker, DoomedSet(chunk.Of(InstructionsWhere(shrinker.module(), is_removable))));
}

void BypassInstructions(ModuleEditor& shrinker, Chunk& chunk) {
  const auto can_bypass = [](const Instruction& instruction) {
    return OperandOfSameShape(instruction) != nullptr;
  };
  for (Instruction* instruction : chunk.Of(InstructionsWhere(shrinker.module(), can_bypass))) {
    shrinker.Replace(instruction, OperandOfSameShape(*instruction));
  }
}

void BypassTuples(ModuleEditor& shrinker, Chunk& chunk) {
  for (Instruction* read : chunk.Of(InstructionsWhere(shrinker.module(), ReadsFromTuple))) {
    shrinker.Replace(read, read->operand(0)->operand(read->Get(attr::kIndex)));
  }
}

}  // namespace hlo
