#include "lib/ir/computation.h"

#include <algorithm>
#include <functional>

#include "lib/ir/module.h"

namespace hlo {

Instruction* Computation::Add(const Operation& operation, std::string_view name) {
  Arena& arena = module_->graph_arena_;
  auto* instruction =
      new (arena.Allocate(sizeof(Instruction))) Instruction(operation, this, id_bound(), arena);
  if (internal::counts_references) arena.DestroyAtEnd(instruction);
  instructions_.push_back(instruction);
  ++instruction_count_;
  opcodes_[static_cast<size_t>(operation.opcode)] = true;
  if (!operation.callees.empty()) calling_instructions_.push_back(instruction);
  name = name.empty() ? NameOf(operation.opcode) : module_->Save(name);
  instruction->SetSavedName(in_module_ ? module_->UniqueSavedName(name) : name);
  if (operation.opcode == Opcode::kParameter) {
    const int64_t number = operation.parameter_number;
    if (number >= parameter_count()) parameters_.resize(number + 1, nullptr);
    parameters_[number] = instruction;
  }
  return instruction;
}

bool Computation::Remove(Instruction* instruction) {
  if (instruction->parent() != this || instruction->is_removed() || !instruction->is_dead())
    return false;
  instruction->Detach();
  instructions_[instruction->id()] = nullptr;
  --instruction_count_;
  if (!instruction->Is(Opcode::kParameter)) return true;
  const int64_t number = instruction->parameter_number();
  if (number < parameter_count() && parameters_[number] == instruction) {
    parameters_[number] = nullptr;
  }
  while (!parameters_.empty() && parameters_.back() == nullptr) parameters_.pop_back();
  return true;
}

void Computation::set_name(std::string_view name) { name_ = module_->Save(name); }

void Computation::set_execution_thread(std::string_view thread) {
  execution_thread_ = thread == kMainThread ? kMainThread : module_->Save(thread);
}

std::vector<Instruction*> Computation::CallingInstructions() const {
  std::vector<Instruction*> calling = calling_instructions_;
  std::erase_if(calling, std::mem_fn(&Instruction::is_removed));
  return calling;
}

void Computation::ScheduleBefore(Instruction* instruction, const Instruction* anchor) {
  if (is_scheduled() && anchor->parent() == this) placements_.push_back({instruction, anchor});
}

void Computation::SetCreationOrder(InstructionSpan order) {
  instructions_.assign(order.begin(), order.end());
  for (uint32_t id = 0; id < id_bound(); ++id) instructions_[id]->id_ = id;
  std::erase_if(calling_instructions_, std::mem_fn(&Instruction::is_removed));
  std::ranges::sort(calling_instructions_, {}, &Instruction::id);
}

void Computation::Compact() {
  if (instruction_count_ == id_bound()) return;
  std::erase_if(calling_instructions_, std::mem_fn(&Instruction::is_removed));
  instructions_.erase(std::remove(instructions_.begin(), instructions_.end(), nullptr),
                      instructions_.end());
  for (uint32_t id = 0; id < id_bound(); ++id) instructions_[id]->id_ = id;
}

Instruction* Computation::FindCaller(Opcode opcode) const {
  return std::find_if(call_sites_.begin(), call_sites_.end(),
                      [opcode](CallSite site) { return site.instruction->Is(opcode); })
      ->instruction;
}

}  // namespace hlo
