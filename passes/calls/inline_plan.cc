// What the inliner is going to do, worked out before it edits anything.

#include "passes/calls/inline_plan.h"

#include "lib/ir/walk.h"
#include "lib/rewrite/clone.h"
#include "lib/rewrite/growth.h"

namespace hlo {
namespace {

void Accumulate(int64_t& total, int64_t count) { total = SaturatingAdd(total, count); }

}  // namespace

InlinePlan::InlinePlan(const Module& module, InstructionSpan calls) : nodes_(module.id_bound()) {
  for (const Instruction* call : calls) {
    std::vector<bool>& inlined = nodes_[call->parent()->id()].inlined;
    inlined.resize(call->parent()->id_bound());
    inlined[call->id()] = true;
    ++nodes_[call->callee()->id()].inlined_uses;
  }

  int64_t from_inside = 0;
  int64_t from_outside = 0;
  for (Computation* computation : CallGraphOrder(module)) {
    if (!computation->call_sites().empty()) Measure(*computation);
    if (nodes_[computation->id()].inlined.empty()) continue;
    callers_.push_back(computation);
    Accumulate(from_inside, CostOfCalls(*computation, &Node::copy_cost));
    if (!Vanishes(*computation)) {
      Accumulate(from_outside, CostOfCalls(*computation, &Node::unfold_cost));
    }
  }

  instructions_created_ = from_inside;
  if (ShouldUnfoldFromOutside(from_inside, from_outside)) {
    instructions_created_ = from_outside;
    std::erase_if(callers_, [&](const Computation* caller) { return Vanishes(*caller); });
  }
}

bool InlinePlan::Inlines(const Instruction& instruction) const {
  if (!instruction.Is(Opcode::kCall)) return false;
  const std::vector<bool>& inlined = nodes_[instruction.parent()->id()].inlined;
  return instruction.id() < inlined.size() && inlined[instruction.id()];
}

bool InlinePlan::Vanishes(const Computation& computation) const {
  const int64_t uses = nodes_[computation.id()].inlined_uses;
  return uses > 0 && uses == computation.call_sites().size() && !computation.is_entry();
}

// Its callees have been measured.
void InlinePlan::Measure(const Computation& computation) {
  Node& node = nodes_[computation.id()];
  const auto clone_cost = [&](const Computation* callee) {
    return SaturatingAdd(nodes_[callee->id()].copy_cost, callee->parameter_count());
  };
  const std::vector<Instruction*> calling = computation.CallingInstructions();
  node.copy_cost = node.unfold_cost =
      computation.instruction_count() - computation.parameter_count() - std::ssize(calling);
  for (const Instruction* instruction : calling) {
    int64_t cost = 1;
    for (const Computation* callee : instruction->callees()) {
      Accumulate(node.rehoming_cost, nodes_[callee->id()].rehoming_cost);
      if (instruction->Is(Opcode::kWhile) || instruction->Is(Opcode::kConditional)) {
        Accumulate(node.rehoming_cost, clone_cost(callee));
      }
    }
    if (Inlines(*instruction)) {
      const Node& callee = nodes_[instruction->callee()->id()];
      Accumulate(node.copy_cost, callee.copy_cost);
      Accumulate(cost, callee.unfold_cost);
    } else {
      for (const Computation* owned : OwnedCallees(*instruction)) {
        Accumulate(cost, clone_cost(owned));
      }
      Accumulate(node.copy_cost, cost);
    }
    Accumulate(node.unfold_cost, cost);
  }
  if (!Vanishes(computation)) node.unfold_cost = node.copy_cost;
}

int64_t InlinePlan::CostOfCalls(const Computation& caller, int64_t Node::*cost) const {
  int64_t total = 0;
  for (const Instruction* call : caller.CallingInstructions()) {
    if (!Inlines(*call)) continue;
    const Node& callee = nodes_[call->callee()->id()];
    Accumulate(total, callee.*cost);
    if (call->callee()->execution_thread() != caller.execution_thread()) {
      Accumulate(total, callee.rehoming_cost);
    }
  }
  return total;
}

}  // namespace hlo
