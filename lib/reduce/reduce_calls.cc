// Reductions that work across computations.

#include <algorithm>
#include <vector>

#include "lib/inspect/excerpt.h"
#include "lib/ir/walk.h"
#include "lib/reduce/reductions.h"

namespace hlo {
namespace {

// Callers come before their callees, and the entry is left out.
std::vector<Computation*> ComputationsWhere(const Module& module,
                                            bool (*wanted)(const Computation&)) {
  std::vector<Computation*> found = CalleesFirstOrder(module);
  std::erase_if(found, [&](const Computation* c) { return c->is_entry() || !wanted(*c); });
  std::reverse(found.begin(), found.end());
  return found;
}

// Whether one run of it can stand for its only caller, as one trip can for a loop.
bool CanStandForCaller(const Computation& callee) {
  if (!callee.is_in_module() || callee.call_sites().size() != 1) return false;
  const auto [caller, slot] = callee.call_sites()[0];
  if (caller->parent()->async_start() != nullptr) return false;
  return caller->Is(Opcode::kCall) || caller->Is(Opcode::kFusion) ||
         caller->Is(Opcode::kConditional) || (caller->Is(Opcode::kWhile) && slot == 0);
}

// The copies keep their names, as the callee goes.
void MoveIntoCaller(ModuleEditor& shrinker, const Computation& callee) {
  const auto [caller, slot] = callee.call_sites()[0];
  const int64_t first_argument = caller->Is(Opcode::kConditional) ? slot + 1 : 0;
  std::vector<Instruction*> values(callee.id_bound());
  for (const Instruction* original : PostOrder(callee)) {
    Instruction*& value = values[original->id()];
    if (original->Is(Opcode::kParameter)) {
      value = caller->operand(first_argument + original->parameter_number());
      continue;
    }
    std::vector<Instruction*> operands;
    for (const Instruction* operand : original->operands()) {
      operands.push_back(values[operand->id()]);
    }
    Operation operation = original->operation();
    operation.operands = operands;
    value = caller->parent()->AddCopy(operation, *original);
    value->set_name(original->name());
    caller->parent()->ScheduleBefore(value, caller);
  }
  shrinker.Replace(caller, values[callee.root()->id()]);
  shrinker.Sweep();
}

}  // namespace

void RemoveUncalledComputations(ModuleEditor& shrinker, Chunk& chunk) {
  const auto is_uncalled = [](const Computation& c) { return c.call_sites().empty(); };
  for (Computation* computation : chunk.Of(ComputationsWhere(shrinker.module(), is_uncalled))) {
    shrinker.Release(computation);
  }
}

void InlineCallees(ModuleEditor& shrinker, Chunk& chunk) {
  for (const Computation* callee :
       chunk.Of(ComputationsWhere(shrinker.module(), CanStandForCaller))) {
    // Inlining one branch removes the others.
    if (CanStandForCaller(*callee)) MoveIntoCaller(shrinker, *callee);
  }
}

// Makes the largest computation of the chunk the entry.
void PromoteCallee(ModuleEditor& shrinker, Chunk& chunk) {
  Module& module = shrinker.module();
  const std::vector<Computation*> callees =
      chunk.Of(ComputationsWhere(module, [](const Computation&) { return true; }));
  if (callees.empty()) return;
  module.set_entry(*std::max_element(callees.begin(), callees.end(), [](auto* a, auto* b) {
    return a->instruction_count() < b->instruction_count();
  }));
  for (Computation* computation : module.computations()) shrinker.Release(computation);
}

// If the entry returns a call or a fusion, makes that return one of its inner values instead.
void ReturnEarly(ModuleEditor& shrinker, Chunk& chunk) {
  Instruction& caller = *shrinker.module().entry()->root();
  const bool can_change_shape = (caller.Is(Opcode::kCall) || caller.Is(Opcode::kFusion)) &&
                                caller.user_count() == 0 &&
                                caller.callee()->call_sites().size() == 1;
  std::vector<Instruction*> values;
  if (can_change_shape) values = PostOrder(*caller.callee());
  std::erase_if(values, [](const Instruction* i) { return i->is_root() || i->operands().empty(); });
  values = chunk.Of(values);
  if (values.empty()) return;
  shrinker.SetRoot(values.front());
  ChangeShape(caller, values.front()->shape());
}

}  // namespace hlo
