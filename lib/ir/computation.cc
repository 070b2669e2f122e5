#include "lib/ir/computation.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "lib/ir/module.h"

namespace hlo {

inline void Computation::Append(Instruction* instruction, std::string_view saved_name) {
  instructions_.push_back(instruction);
  opcode_by_id_.push_back(instruction->opcode());
  ++instruction_count_;
  NoteEdit();
  may_have_dynamic_shape_ |= instruction->shape() && instruction->shape().is_dynamic();
  opcodes_[static_cast<size_t>(instruction->opcode())] = true;
  if (instruction->callee_count_ != 0) calling_instructions_.push_back(instruction);
  if (instruction->Is(Opcode::kParameter)) {
    const int64_t number = instruction->parameter_number();
    if (number >= parameter_count()) parameters_.resize(number + 1, nullptr);
    parameters_[number] = instruction;
  }
  instruction->SetSavedName(in_module_ ? module_->UniqueNameFor(instruction->opcode(), saved_name)
                                       : saved_name);
}

// A constant still points at the literal of `operation`.
[[gnu::flatten]] Instruction* Computation::Create(const Operation& operation,
                                                  std::string_view saved_name) {
  Arena& arena = module_->graph_arena_;
  auto* instruction =
      new (arena.Allocate(sizeof(Instruction))) Instruction(operation, this, id_bound(), arena);
  if (internal::counts_references) arena.DestroyAtEnd(instruction);
  Append(instruction, saved_name);
  return instruction;
}

Instruction* Computation::Add(const Operation& operation, std::string_view name) {
  Instruction* instruction =
      Create(operation, name.empty() ? NameOf(operation.opcode) : module_->Save(name));
  if (operation.opcode == Opcode::kConstant && operation.literal != nullptr &&
      operation.callees.empty()) {
    instruction->payload_.literal = module_->Save(*operation.literal);
  }
  return instruction;
}

Instruction* Computation::AddCopy(const Operation& operation, const Instruction& original,
                                  std::string_view name) {
  // What the original has saved in this module is shared.
  const bool shares = &original.module() == module_ && name.empty() &&
                      (operation.literal == nullptr || (original.Is(Opcode::kConstant) &&
                                                        operation.literal == &original.literal()));
  Instruction* copy = shares ? Create(operation, original.name())
                             : Add(operation, name.empty() ? original.name() : name);
  copy->set_location(original.location());
  copy->set_metadata(original.metadata());
  if (original.is_annotated()) copy->set_annotations(original.annotations());
  return copy;
}

[[gnu::flatten]] void Computation::Adopt(Instruction* instruction, InstructionSpan arguments) {
  Computation& former = *std::exchange(instruction->parent_, this);
  former.instructions_[std::exchange(instruction->id_, id_bound())] = nullptr;
  --former.instruction_count_;
  instruction->Relink(arguments, module_->graph_arena_);
  Append(instruction, instruction->name());
}

void Computation::AppendFromPiece(Instruction* instruction) {
  instruction->parent_ = this;
  instruction->id_ = id_bound();
  Append(instruction, instruction->name());
}

bool Computation::Remove(Instruction* instruction) {
  if (instruction->parent() != this || instruction->is_removed() || !instruction->is_dead())
    return false;
  NoteEdit();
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

void Computation::set_root(Instruction* root) {
  NoteEdit();
  root_ = root;
}

void Computation::set_name(std::string_view name) {
  NoteEdit();
  name_ = module_->Save(name);
}

void Computation::set_execution_thread(std::string_view thread) {
  NoteEdit();
  execution_thread_ = thread == kMainThread ? kMainThread : module_->Save(thread);
}

std::vector<Instruction*> Computation::CallingInstructions() const {
  std::vector<Instruction*> calling = calling_instructions_;
  std::erase_if(calling, std::mem_fn(&Instruction::is_removed));
  return calling;
}

std::vector<Instruction*> Computation::InstructionsWith(Opcode opcode) const {
  std::vector<Instruction*> found;
  if (!MayHave(opcode)) return found;
  const std::string_view all(reinterpret_cast<const char*>(opcode_by_id_.data()), id_bound());
  const char wanted = static_cast<char>(opcode);
  for (size_t id = all.find(wanted); id != all.npos; id = all.find(wanted, id + 1)) {
    if (instructions_[id] != nullptr) found.push_back(instructions_[id]);
  }
  return found;
}

void Computation::ScheduleBefore(Instruction* instruction, const Instruction* anchor) {
  if (is_scheduled() && anchor->parent() == this) placements_.push_back({instruction, anchor});
}

void Computation::SetCreationOrder(InstructionSpan order) {
  instructions_.assign(order.begin(), order.end());
  NoteEdit();
  Renumber();
  std::erase_if(calling_instructions_, std::mem_fn(&Instruction::is_removed));
  std::ranges::sort(calling_instructions_, {}, &Instruction::id);
}

void Computation::Compact() {
  if (instruction_count_ == id_bound()) return;
  std::erase_if(calling_instructions_, std::mem_fn(&Instruction::is_removed));
  // Only those behind a hole are touched, and only to write their ids.
  Instruction** const instructions = instructions_.data();
  Opcode* const opcodes = opcode_by_id_.data();
  const uint32_t bound = id_bound();
  uint32_t id = std::find(instructions, instructions + bound, nullptr) - instructions;
  for (uint32_t old_id = id; old_id < bound; ++old_id) {
    Instruction* const instruction = instructions[old_id];
    __builtin_prefetch(instructions[std::min(old_id + 24, bound - 1)], /*rw=*/1);
    if (instruction == nullptr) continue;
    instructions[id] = instruction;
    opcodes[id] = opcodes[old_id];
    instruction->id_ = id++;
  }
  instructions_.resize(id);
  opcode_by_id_.resize(id);
}

void Computation::Renumber() {
  opcode_by_id_.resize(id_bound());
  Opcode* const opcodes = opcode_by_id_.data();
  uint32_t id = 0;
  for (Instruction* instruction : instructions_) {
    opcodes[id] = instruction->opcode();
    instruction->id_ = id++;
  }
}

Instruction* Computation::FindCaller(Opcode opcode) const {
  return std::find_if(call_sites_.begin(), call_sites_.end(),
                      [opcode](CallSite site) { return site.instruction->Is(opcode); })
      ->instruction;
}

}  // namespace hlo
