// An instruction's attributes, callees and control edges. use_list.cc has its operands and users.

#include "lib/ir/instruction.h"

#include <algorithm>
#include <utility>

#include "lib/ir/async_chain.h"
#include "lib/ir/module.h"

namespace hlo {

constinit const Annotations Instruction::kNoAnnotations;

Arena& Instruction::arena() const { return module().graph_arena_; }

// For an edit.
Instruction::Rare& Instruction::EnsureRare() {
  parent_->NoteEdit();
  if (rare_ == nullptr) rare_ = module().Hold(Rare());
  return *rare_;
}

Operation Instruction::operation() const {
  return {opcode_,
          shape_,
          PointerList<Instruction>::Borrow(operands()),
          attributes_,
          PointerList<Computation>::Borrow(callees()),
          Is(Opcode::kConstant) ? payload_.literal : nullptr,
          Is(Opcode::kParameter) ? payload_.parameter_number : 0};
}

const Instruction* Instruction::AsyncStart() const {
  const Instruction* member = this;
  while (!member->Is(Opcode::kAsyncStart)) {
    if (!IsAsync(member->opcode()) || member->operand_count() == 0) return nullptr;
    member = &PreviousInChain(*member);
  }
  return member;
}

std::optional<std::string_view> Instruction::FrontendAttribute(std::string_view key) const {
  const Interned<FrontendAttributes>& attributes = annotations().frontend_attributes;
  if (!attributes) return std::nullopt;
  const auto found = attributes->values.find(key);
  if (found == attributes->values.end()) return std::nullopt;
  return found->second;
}

void Instruction::SetFrontendAttribute(std::string_view key,
                                       std::optional<std::string_view> value) {
  if (FrontendAttribute(key) == value) return;
  Interned<FrontendAttributes>& attributes = mutable_annotations().frontend_attributes;
  FrontendAttributes edited = attributes ? *attributes : FrontendAttributes();
  if (value) {
    edited.values[std::string(key)] = *value;
  } else {
    edited.values.erase(std::string(key));
  }
  attributes = edited.values.empty() ? Interned<FrontendAttributes>() : Interned(std::move(edited));
}

bool Instruction::HasOwnSideEffect() const {
  if (HasTrait(opcode_, kSideEffect) || is_opaque()) return true;
  if (HasTrait(opcode_, kChannelEffect)) {
    return Get(attr::kConstrainLayout) ||
           (Has(attr::kChannelId) && module().config().num_partitions == 1);
  }
  if (IsAsync(opcode_)) return HasDistantNeighbour(*this);
  return Is(Opcode::kCustomCall) && Get(attr::kCustomCallHasSideEffect);
}

void Instruction::set_shape(const Shape& shape) {
  if (shape == shape_) return;
  parent_->NoteEdit();
  parent_->may_have_dynamic_shape_ |= shape && shape.is_dynamic();
  module().Retire(std::exchange(shape_, shape));
}

void Instruction::set_name(std::string_view name) { SetSavedName(module().Save(name)); }

void Instruction::set_attributes(const Attributes& attributes) {
  if (attributes == attributes_) return;
  parent_->NoteEdit();
  module().Retire(std::exchange(attributes_, attributes));
}

void Instruction::set_metadata(const Metadata* metadata) {
  metadata_ = metadata == nullptr || module().Owns(*metadata) ? metadata : module().Save(*metadata);
}

Annotations& Instruction::mutable_annotations() {
  if (rare_ != nullptr) module().Retire(rare_->annotations);
  return EnsureRare().annotations;
}

void Instruction::set_backend_config(std::string_view config) {
  if (rare_ != nullptr || !config.empty())
    EnsureRare().annotations.backend_config = module().Save(config);
}

void Instruction::set_annotations(const Annotations& annotations) {
  if (rare_ != nullptr || (&annotations != &kNoAnnotations && annotations != kNoAnnotations)) {
    mutable_annotations() = annotations;
    set_backend_config(annotations.backend_config);
  }
}

void Instruction::set_sharding(Interned<Sharding> sharding) {
  if (rare_ != nullptr || sharding) mutable_annotations().sharding = sharding;
}

[[gnu::noinline]] void Instruction::LinkCallees(ComputationSpan callees, Arena& arena) {
  callee_count_ = callees.size();
  payload_.callees = static_cast<Computation**>(
      arena.Allocate(callee_count_ * (sizeof(void*) + sizeof(uint32_t))));
  for (uint32_t slot = 0; slot < callee_count_; ++slot) LinkCallee(slot, callees[slot]);
}

void Instruction::LinkCallee(uint32_t slot, Computation* callee) {
  payload_.callees[slot] = callee;
  caller_indices()[slot] = callee->call_sites_.size();
  callee->call_sites_.push_back({this, slot});
  if (slot != 0 || !(Is(Opcode::kFusion) || Is(Opcode::kAsyncStart))) return;
  ++(Is(Opcode::kFusion) ? callee->fusion_count_ : callee->async_start_count_);
  callee->NoteEdit();
}

void Instruction::UnlinkCallee(uint32_t slot) {
  Computation* callee = payload_.callees[slot];
  const uint32_t index = caller_indices()[slot];
  const CallSite last = callee->call_sites_.back();
  callee->call_sites_[index] = last;
  last.instruction->caller_indices()[last.slot] = index;
  callee->call_sites_.pop_back();
  if (slot != 0 || !(Is(Opcode::kFusion) || Is(Opcode::kAsyncStart))) return;
  --(Is(Opcode::kFusion) ? callee->fusion_count_ : callee->async_start_count_);
  callee->NoteEdit();
}

void Instruction::SetCallee(int64_t i, Computation* callee) {
  parent_->NoteEdit();
  UnlinkCallee(i);
  LinkCallee(i, callee);
}

void Instruction::EdgeList::Append(Instruction* instruction, Arena& arena) {
  if (size == capacity) {
    capacity = std::max<uint32_t>(2, 2 * capacity);
    Instruction** grown = arena.AllocateArray<Instruction*>(capacity);
    std::copy_n(data, size, grown);
    data = grown;
  }
  data[size++] = instruction;
}

// Looks from both ends and closes up from the nearer one, so that emptying a long list in either
// direction takes linear time.
void Instruction::EdgeList::Erase(const Instruction* instruction) {
  for (uint32_t front = 0, back = size; front < back--; ++front) {
    if (data[back] == instruction) {
      std::copy(data + back + 1, data + size, data + back);
      --size;
      return;
    }
    if (data[front] == instruction) {
      std::copy_backward(data, data + front, data + front + 1);
      ++data;
      --size;
      --capacity;
      return;
    }
  }
}

InstructionSpan Instruction::control_predecessors() const {
  if (rare_ == nullptr) return {};
  return {rare_->predecessors.data, rare_->predecessors.size};
}

InstructionSpan Instruction::control_successors() const {
  if (rare_ == nullptr) return {};
  return {rare_->successors.data, rare_->successors.size};
}

void Instruction::AddControlPredecessor(Instruction* predecessor) {
  const InstructionSpan before = control_predecessors();
  const InstructionSpan after = predecessor->control_successors();
  const bool exists = before.size() < after.size()
                          ? std::find(before.begin(), before.end(), predecessor) != before.end()
                          : std::find(after.begin(), after.end(), this) != after.end();
  if (exists || predecessor == this) return;
  EnsureRare().predecessors.Append(predecessor, arena());
  predecessor->EnsureRare().successors.Append(this, arena());
}

void Instruction::RemoveControlPredecessor(Instruction* predecessor) {
  if (rare_ == nullptr || predecessor->rare_ == nullptr) return;
  parent_->NoteEdit();
  rare_->predecessors.Erase(predecessor);
  predecessor->rare_->successors.Erase(this);
}

void Instruction::DropControlEdges() {
  if (rare_ == nullptr) return;
  parent_->NoteEdit();
  for (Instruction* before : control_predecessors()) before->rare_->successors.Erase(this);
  for (Instruction* after : control_successors()) after->rare_->predecessors.Erase(this);
  rare_->predecessors.size = 0;
  rare_->successors.size = 0;
}

}  // namespace hlo
