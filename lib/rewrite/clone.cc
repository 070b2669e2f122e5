// Copies instructions and computations as XLA does, down to the names.

#include "lib/rewrite/clone.h"

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "lib/ir/walk.h"

namespace hlo {
namespace {

using CalleeList = absl::InlinedVector<Computation*, 2>;

// Passes add instructions last, so an operand can be younger than its user.
bool HasYoungerOperand(const Instruction& instruction) {
  return std::ranges::any_of(instruction.operands(), [&](const Instruction* operand) {
    return operand->id() > instruction.id();
  });
}

// The instructions that own callees, in the order in which XLA copies them: creation order, except
// that operands come first, from the last to the first.
std::vector<const Instruction*> OwnersInCloneOrder(const Computation& computation) {
  std::vector<const Instruction*> owners;
  for (const Instruction* instruction : computation.instructions()) {
    if (!OwnedCallees(*instruction).empty()) owners.push_back(instruction);
  }
  if (owners.size() < 2) return owners;

  owners.clear();
  enum State : uint8_t { kNew, kEntered, kDone };
  std::vector<State> states(computation.id_bound(), kNew);
  std::vector<const Instruction*> stack;
  for (const Instruction* start : computation.instructions()) {
    stack.push_back(start);
    while (!stack.empty()) {
      const Instruction* top = stack.back();
      State& state = states[top->id()];
      if (state == kNew) {
        state = kEntered;
        stack.insert(stack.end(), top->operands().begin(), top->operands().end());
        continue;
      }
      if (state == kEntered && !OwnedCallees(*top).empty()) owners.push_back(top);
      state = kDone;
      stack.pop_back();
    }
  }
  return owners;
}

// Two opcodes take the layout and the dynamic marks of their new data operand.
Shape ShapeOfClone(const Instruction& original, InstructionSpan operands) {
  const Shape shape = original.shape();
  if (operands.empty()) return shape;
  if (original.Is(Opcode::kAddDependency)) return operands[0]->shape();
  if (!original.Is(Opcode::kSend)) return shape;
  return Shape::Tuple({operands[0]->shape(), shape.element(1), shape.element(2)});
}

// The copy of one computation, which is made once the callees that it owns have been copied.
class PendingClone {
 public:
  explicit PendingClone(const Computation& original) : original_(&original) {
    for (const Instruction* owner : OwnersInCloneOrder(original)) {
      first_owned_[owner] = owned_.size();
      const ComputationSpan callees = OwnedCallees(*owner);
      owned_.insert(owned_.end(), callees.begin(), callees.end());
    }
  }

  // Null when all have been copied.
  const Computation* next_callee() const {
    return copied_ < owned_.size() ? owned_[copied_] : nullptr;
  }
  void SetCopyOfNextCallee(Computation* copy) { owned_[copied_++] = copy; }

  Computation* Finish() {
    Module& module = original_->module();
    Computation* clone = module.NewComputation(module.Save(StrCat(original_->name(), ".clone")));
    clone->set_location(original_->location());
    clone->set_execution_thread(original_->execution_thread());
    CopyInstructions(*clone);
    CopyEdgeOrders();
    clone->set_root(copies_[original_->root()->id()]);
    if (original_->is_scheduled()) clone->set_schedule(CopiesOf(original_->schedule()));
    return module.AddComputation(clone);
  }

 private:
  const std::vector<Instruction*>& CopiesOf(InstructionSpan originals) {
    scratch_.clear();
    for (const Instruction* original : originals) {
      if (!original->is_removed()) scratch_.push_back(copies_[original->id()]);
    }
    return scratch_;
  }

  void CopyInstructions(Computation& clone) {
    copies_.resize(original_->id_bound());
    std::vector<const Instruction*> unlinked;
    for (const Instruction* original : original_->instructions()) {
      CalleeList callees(original->callees().begin(), original->callees().end());
      if (const size_t count = OwnedCallees(*original).size(); count != 0) {
        std::copy_n(owned_.begin() + first_owned_[original], count, callees.begin());
      }
      InstructionSpan operands;
      if (HasYoungerOperand(*original)) {
        unlinked.push_back(original);
      } else {
        operands = CopiesOf(original->operands());
      }
      copies_[original->id()] = CloneWithCallees(*original, operands, callees, clone);
    }
    for (const Instruction* original : unlinked) {
      copies_[original->id()]->SetOperands(CopiesOf(original->operands()));
    }
  }

  void CopyEdgeOrders() {
    for (const Instruction* original : original_->instructions()) {
      Instruction* copy = copies_[original->id()];
      if (original->user_count() > 1) copy->SetUserOrder(CopiesOf(original->users()));
      for (const Instruction* predecessor : original->control_predecessors()) {
        copy->AddControlPredecessor(copies_[predecessor->id()]);
      }
    }
  }

  const Computation* original_;
  std::vector<Computation*> owned_;  // The first `copied_` are copies already.
  size_t copied_ = 0;
  absl::flat_hash_map<const Instruction*, size_t> first_owned_;
  std::vector<Instruction*> copies_;  // By the id of the original.
  std::vector<Instruction*> scratch_;
};

// Fusions, loops and conditionals must be on one thread with their callees. A fused computation is
// the copy's own; the others are shared with the original, and so are copied.
void MoveCalleesToThread(Instruction& copy, std::string_view thread) {
  absl::flat_hash_map<const Computation*, Computation*> moved;
  std::vector<Instruction*> pending = {&copy};
  while (!pending.empty()) {
    Instruction& caller = *pending.back();
    pending.pop_back();
    const bool is_fusion = caller.Is(Opcode::kFusion);
    if (!is_fusion && !caller.Is(Opcode::kWhile) && !caller.Is(Opcode::kConditional)) continue;
    for (size_t slot = 0; slot < caller.callees().size(); ++slot) {
      Computation* callee = caller.callee(slot);
      if (callee->execution_thread() == thread) continue;
      Computation*& target = moved[callee];
      if (target == nullptr) {
        target = is_fusion ? callee : CloneComputation(*callee);
        target->set_execution_thread(thread);
        for (Instruction* instruction : target->instructions()) pending.push_back(instruction);
      }
      caller.SetCallee(slot, target);
    }
  }
}

}  // namespace

ComputationSpan OwnedCallees(const Instruction& instruction) {
  if (!instruction.Is(Opcode::kFusion) && !instruction.Is(Opcode::kCustomCall) &&
      !instruction.Is(Opcode::kAsyncStart)) {
    return {};
  }
  ComputationSpan callees = instruction.callees();
  // An unknown attribute names its computations in text that cannot be changed.
  if (instruction.is_opaque()) {
    callees.remove_suffix(instruction.annotations().unknown->callee_count);
  }
  return callees;
}

Computation* CloneComputation(const Computation& original) {
  std::vector<PendingClone> stack;
  stack.emplace_back(original);
  while (true) {
    if (const Computation* callee = stack.back().next_callee()) {
      stack.emplace_back(*callee);
      continue;
    }
    Computation* clone = stack.back().Finish();
    stack.pop_back();
    if (stack.empty()) return clone;
    stack.back().SetCopyOfNextCallee(clone);
  }
}

Instruction* CloneWithCallees(const Instruction& original, InstructionSpan operands,
                              ComputationSpan callees, Computation& into) {
  Operation operation = original.operation();
  operation.operands = PointerList<Instruction>::Borrow(operands);
  operation.callees = PointerList<Computation>::Borrow(callees);
  operation.shape = ShapeOfClone(original, operands);
  return into.AddCopy(operation, original);
}

Instruction* CloneInstruction(const Instruction& original, InstructionSpan operands,
                              Computation& into) {
  if (original.callees().empty()) return CloneWithCallees(original, operands, {}, into);

  CalleeList callees(original.callees().begin(), original.callees().end());
  for (size_t slot = 0; slot < OwnedCallees(original).size(); ++slot) {
    callees[slot] = CloneComputation(*callees[slot]);
  }
  if (original.Is(Opcode::kAsyncStart) && callees[0]->is_scheduled()) {
    callees[0]->set_schedule(PostOrder(*callees[0]));
  }
  Instruction* clone = CloneWithCallees(original, operands, callees, into);
  if (original.parent()->execution_thread() != into.execution_thread()) {
    MoveCalleesToThread(*clone, into.execution_thread());
  }
  return clone;
}

}  // namespace hlo
