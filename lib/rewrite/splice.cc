// Copies the body of a call or a fusion to where that stands, keeping every ordering.

#include "lib/rewrite/splice.h"

#include <algorithm>
#include <cstddef>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "lib/analysis/substitution.h"
#include "lib/ir/prefetch.h"
#include "lib/rewrite/clone.h"
#include "lib/rewrite/control_edges.h"
#include "lib/rewrite/inherit.h"

namespace hlo {
namespace {

// XLA makes every copy wait for every predecessor of the call, and nested calls pile those edges
// up. Past this many on one copy, it gets none that other edges imply.
constexpr size_t kMaxImpliedPredecessors = 64;

bool FollowsOnlyParameters(const Instruction& instruction) {
  const auto is_parameter = [](const Instruction* input) { return input->Is(Opcode::kParameter); };
  return std::ranges::all_of(instruction.operands(), is_parameter) &&
         std::ranges::all_of(instruction.control_predecessors(), is_parameter);
}

// The copies of these three opcodes depend on the shapes of their new operands.
bool IsLikeItsCopy(const Instruction& instruction) {
  if (instruction.Is(Opcode::kAddDependency) || instruction.Is(Opcode::kBitcast) ||
      instruction.Is(Opcode::kSend)) {
    return false;
  }
  return !instruction.has_control_edges() && !instruction.annotations().origin &&
         (instruction.callees().empty() || OwnedCallees(instruction).empty());
}

}  // namespace

void Splice::Copy(CopyFunction copy) {
  counterparts_.resize(callee_.id_bound());
  bool has_control_edges = caller_.has_control_edges();
  absl::InlinedVector<Instruction*, 8> operands;
  for (const Instruction* original : order_) {
    has_control_edges |= original->has_control_edges();
    Instruction*& counterpart = counterparts_[original->id()];
    if (original->Is(Opcode::kParameter)) {
      counterpart = caller_.operand(original->parameter_number());
      continue;
    }
    operands.clear();
    for (const Instruction* operand : original->operands()) {
      operands.push_back(CounterpartOf(*operand));
    }
    if (original->Is(Opcode::kBitcast) && !original->is_opaque()) {
      const Shape read = original->operand(0)->shape();
      if (UserWouldMisread(*original->operand(0), operands[0]->shape())) {
        operands[0] = CopyOf(operands[0], read);
      }
    }
    counterpart = copy(*original, operands);
    if (has_control_edges) CopyControlEdges(*original, *counterpart);
  }
  if (caller_.parent()->is_scheduled()) Schedule();
  result_ = CounterpartOf(*callee_.root());
}

bool Splice::MayMove() const {
  const Computation& into = *caller_.parent();
  if (callee_.call_sites().size() != 1 || callee_.is_entry() || caller_.has_control_edges() ||
      into.module().config().is_scheduled ||
      into.execution_thread() != callee_.execution_thread()) {
    return false;
  }
  return std::ranges::all_of(order_, [](const Instruction* i) { return IsLikeItsCopy(*i); });
}

void Splice::Move(absl::FunctionRef<void(uint32_t old_id, Instruction&)> moved) {
  for (size_t i = 0; i < order_.size(); ++i) {
    PrefetchAhead(order_, i);
    Instruction* instruction = order_[i];
    if (instruction->Is(Opcode::kParameter)) continue;
    const uint32_t old_id = instruction->id();
    caller_.parent()->Adopt(instruction, caller_.operands());
    moved(old_id, *instruction);
  }
  result_ = callee_.root();
  if (result_->Is(Opcode::kParameter)) result_ = caller_.operand(result_->parameter_number());
}

Instruction* Splice::Result() {
  if (!caller_.control_successors().empty()) OrderSideEffectsBeforeSuccessors();
  // A copy waits for the caller's predecessors already, so they need not be handed on.
  while (!callee_.root()->Is(Opcode::kParameter) && !caller_.control_predecessors().empty()) {
    caller_.RemoveControlPredecessor(caller_.control_predecessors().back());
  }
  return MayTakeOver(*result_) ? result_ : CopyOf(result_, caller_.shape());
}

bool Splice::MayTakeOver(const Instruction& result) const {
  if (UserWouldMisread(caller_, result.shape()) || MovingMultipliesEdges(caller_, result)) {
    return false;
  }
  if (!caller_.is_root()) return true;
  const Computation& computation = *caller_.parent();
  const bool keeps_users = computation.is_fused() && !result.is_dead() && effects_.Has(computation);
  return !keeps_users && RootMayHaveSharding(computation, result.sharding());
}

Instruction* Splice::CopyOf(Instruction* value, Shape shape) const {
  Builder builder(*caller_.parent());
  builder.BuildFor(&caller_);
  Instruction* copy = builder.Add({Opcode::kCopy, shape, {value}});
  for (Instruction* predecessor : caller_.control_predecessors()) {
    copy->AddControlPredecessor(predecessor);
  }
  return copy;
}

void Splice::CopyControlEdges(const Instruction& original, Instruction& copy) const {
  for (const Instruction* predecessor : original.control_predecessors()) {
    copy.AddControlPredecessor(CounterpartOf(*predecessor));
  }
  const InstructionSpan outer = caller_.control_predecessors();
  if (copy.control_predecessors().size() + outer.size() <= kMaxImpliedPredecessors ||
      FollowsOnlyParameters(original)) {
    for (Instruction* predecessor : outer) copy.AddControlPredecessor(predecessor);
  }
  for (const InstructionSpan inputs : {original.operands(), original.control_predecessors()}) {
    for (const Instruction* input : inputs) {
      if (input->Is(Opcode::kParameter) && !input->control_predecessors().empty()) {
        OrderAfterParameterPredecessors(*input, copy);
      }
    }
  }
}

// A parameter has no copy that could wait, so whatever followed it waits in its place.
void Splice::OrderAfterParameterPredecessors(const Instruction& parameter,
                                             Instruction& copy) const {
  absl::flat_hash_set<const Instruction*> seen;
  std::vector<const Instruction*> pending = {&parameter};
  while (!pending.empty()) {
    const InstructionSpan predecessors = pending.back()->control_predecessors();
    pending.pop_back();
    for (const Instruction* predecessor : predecessors) {
      copy.AddControlPredecessor(CounterpartOf(*predecessor));
      if (predecessor->Is(Opcode::kParameter) && seen.insert(predecessor).second) {
        pending.push_back(predecessor);
      }
    }
  }
}

void Splice::Schedule() const {
  for (const Instruction* original : callee_.is_scheduled() ? callee_.schedule() : order_) {
    if (original->is_removed() || original->Is(Opcode::kParameter)) continue;
    caller_.parent()->ScheduleBefore(CounterpartOf(*original), &caller_);
  }
}

// Goes backwards, so that only the last of a chain of side effects needs an edge.
void Splice::OrderSideEffectsBeforeSuccessors() const {
  if (!effects_.Has(callee_)) return;
  std::vector<bool> awaited(callee_.id_bound());
  awaited[callee_.root()->id()] = true;
  for (auto it = order_.rbegin(); it != order_.rend(); ++it) {
    const Instruction& original = **it;
    if (original.Is(Opcode::kParameter)) continue;
    if (!awaited[original.id()]) {
      if (!effects_.Has(original)) continue;
      for (Instruction* successor : caller_.control_successors()) {
        successor->AddControlPredecessor(CounterpartOf(original));
      }
    }
    for (const InstructionSpan inputs : {original.operands(), original.control_predecessors()}) {
      for (const Instruction* input : inputs) awaited[input->id()] = true;
    }
  }
}

}  // namespace hlo
