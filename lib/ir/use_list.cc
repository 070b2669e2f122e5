// The links between operands and users.
//
// A value lists each user once, with the first of that user's operand slots that holds it. The
// user's other slots with the same value are chained from there, and every slot
// knows the user's place in the value's list. So no edit searches a list that may be long.

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "lib/ir/module.h"
#include "lib/support/check.h"

namespace hlo {

inline uint32_t Instruction::AppendUser(Instruction* user, Arena& arena) {
  if (user_count_ == user_capacity()) GrowUsers(arena);
  user_array()[user_count_] = user;
  first_slots()[user_count_] = kNoSlot;
  return user_count_++;
}

inline void Instruction::LinkNewSlot(uint32_t slot, Instruction* value, Arena& arena) {
  // If this is a user already, it became one a moment ago, and so is the last.
  const bool is_user = value->user_count_ != 0 && value->users().back() == this;
  LinkSlot(slot, value, is_user ? value->user_count_ - 1 : value->AppendUser(this, arena));
}

Instruction::Instruction(const Operation& operation, Computation* parent, uint32_t id, Arena& arena)
    : opcode_(operation.opcode),
      id_(id),
      shape_(operation.shape),
      operand_count_(operation.operands.size()),
      attributes_(operation.attributes),
      parent_(parent) {
  operands_ =
      static_cast<Instruction**>(arena.Allocate(operand_count_ * (sizeof(void*) + sizeof(Link))));
  for (uint32_t slot = operand_count_; slot-- > 0;) {
    operands_[slot] = operation.operands[slot];
    if (operands_[slot] != nullptr) LinkNewSlot(slot, operands_[slot], arena);
  }

  if (!operation.callees.empty()) {
    LinkCallees(operation.callees, arena);
  } else if (Is(Opcode::kConstant)) {
    payload_.literal = operation.literal;
  } else {
    payload_.parameter_number = operation.parameter_number;
  }
}

void Instruction::LinkMissingOperands(InstructionSpan missing) {
  for (uint32_t slot = operand_count_; !missing.empty();) {
    if (operands_[--slot] != nullptr) continue;
    LinkNewSlot(slot, missing.back(), arena());
    missing.remove_suffix(1);
  }
}

// For Computation::Adopt. The users come later, and then link themselves again.
void Instruction::Relink(InstructionSpan arguments, Arena& arena) {
  user_count_ = 0;
  for (uint32_t slot = operand_count_; slot-- > 0;) {
    Instruction* value = operands_[slot];
    if (value->Is(Opcode::kParameter)) value = arguments[value->parameter_number()];
    LinkNewSlot(slot, value, arena);
  }
}

void Instruction::GrowUsers(Arena& arena) {
  const uint32_t capacity = 2 * user_count_;
  auto* grown =
      static_cast<Instruction**>(arena.Allocate(capacity * (sizeof(void*) + sizeof(uint32_t))));
  auto* grown_slots = reinterpret_cast<uint32_t*>(grown + capacity);
  if (log_user_capacity_ == 0) {
    *grown = users_.only;
    *grown_slots = only_first_slot_;
  } else {
    std::copy_n(user_array(), user_count_, grown);
    std::copy_n(first_slots(), user_count_, grown_slots);
  }
  users_.many = grown;
  ++log_user_capacity_;
}

void Instruction::PlaceUser(uint32_t index, Instruction* user, uint32_t first_slot) {
  user_array()[index] = user;
  first_slots()[index] = first_slot;
  for (uint32_t slot = first_slot; slot != kNoSlot; slot = user->links()[slot].next_slot) {
    user->links()[slot].user_index = index;
  }
}

// The last user fills the gap, as in XLA. Passes visit users in this order, so a stable erase would
// change the names that they print.
void Instruction::RemoveUser(uint32_t index) {
  const uint32_t last = --user_count_;
  if (index != last) PlaceUser(index, user_array()[last], first_slots()[last]);
}

// Looks through this value's users and that user's operands in step, so the shorter list sets the
// cost. Gives kNoSlot if it is no user.
uint32_t Instruction::FindUser(const Instruction* user) const {
  if (user_count_ != 0 && users().back() == user) return user_count_ - 1;
  for (uint32_t i = 0; i < std::min(user_count_, user->operand_count_); ++i) {
    if (user_array()[i] == user) return i;
    if (user->operands_[i] == this) return user->links()[i].user_index;
  }
  return kNoSlot;
}

// Slots are linked from last to first, so that edits from first to last find each at the front.
void Instruction::LinkSlot(uint32_t slot, Instruction* value, uint32_t user_index) {
  uint32_t& first = value->first_slots()[user_index];
  operands_[slot] = value;
  links()[slot] = {user_index, first};
  first = slot;
}

// Leaves `old_value`'s list of users for the caller to mend.
void Instruction::MoveSlots(Instruction* old_value, uint32_t user_index, Instruction* new_value) {
  parent_->NoteEdit();
  uint32_t new_index = new_value->FindUser(this);
  if (new_index == kNoSlot) new_index = new_value->AppendUser(this, arena());
  for (uint32_t slot = old_value->first_slots()[user_index]; slot != kNoSlot;) {
    const uint32_t next = links()[slot].next_slot;
    LinkSlot(slot, new_value, new_index);
    slot = next;
  }
}

void Instruction::SetOperand(int64_t i, Instruction* value) {
  Instruction* old_value = operands_[i];
  if (old_value == value) return;
  parent_->NoteEdit();
  const uint32_t old_index = links()[i].user_index;
  uint32_t* link = &old_value->first_slots()[old_index];
  while (*link != i) link = &links()[*link].next_slot;
  *link = links()[i].next_slot;
  if (old_value->first_slots()[old_index] == kNoSlot) old_value->RemoveUser(old_index);

  const uint32_t index = value->FindUser(this);
  LinkSlot(i, value, index != kNoSlot ? index : value->AppendUser(this, arena()));
}

void Instruction::ReplaceOperand(Instruction* old_value, Instruction* new_value) {
  const uint32_t index = old_value->FindUser(this);
  if (index == kNoSlot || old_value == new_value) return;
  MoveSlots(old_value, index, new_value);
  old_value->RemoveUser(index);
}

void Instruction::ReplaceOperandAt(int64_t i, Instruction* new_value) {
  Instruction* old_value = operands_[i];
  if (old_value == new_value) return;
  const uint32_t index = links()[i].user_index;
  MoveSlots(old_value, index, new_value);
  old_value->RemoveUser(index);
}

void Instruction::ReplaceUsesWith(Instruction* replacement) {
  if (replacement == this) return;
  uint32_t kept_slot = kNoSlot;
  for (uint32_t index = 0; index < user_count_; ++index) {
    Instruction* user = user_array()[index];
    if (user == replacement) {
      kept_slot = first_slots()[index];
    } else {
      user->MoveSlots(this, index, replacement);
    }
  }
  user_count_ = 0;
  if (kept_slot != kNoSlot) PlaceUser(user_count_++, replacement, kept_slot);
}

void Instruction::SetOperands(InstructionSpan operands) {
  parent_->NoteEdit();
  // Each old operand keeps its entry for now, with an empty chain. `operands` may be a view of the
  // old block, which is left as it is.
  const InstructionSpan old_operands = this->operands();
  const Link* old_links = links();
  absl::flat_hash_map<Instruction*, uint32_t> user_indices;
  for (size_t slot = 0; slot < old_operands.size(); ++slot) {
    old_operands[slot]->first_slots()[old_links[slot].user_index] = kNoSlot;
    user_indices.emplace(old_operands[slot], old_links[slot].user_index);
  }

  operand_count_ = operands.size();
  operands_ =
      static_cast<Instruction**>(arena().Allocate(operand_count_ * (sizeof(void*) + sizeof(Link))));
  for (uint32_t slot = operand_count_; slot-- > 0;) {
    Instruction* value = operands[slot];
    const auto found = user_indices.find(value);
    const bool just_added = value->user_count_ != 0 && value->users().back() == this;
    LinkSlot(slot, value,
             found != user_indices.end() ? found->second
             : just_added                ? value->user_count_ - 1
                                         : value->AppendUser(this, arena()));
  }

  for (Instruction* value : old_operands) {
    const auto entry = user_indices.extract(value);
    if (entry && value->first_slots()[entry.mapped()] == kNoSlot) value->RemoveUser(entry.mapped());
  }
}

void Instruction::SetUserOrder(InstructionSpan order) {
  HLO_CHECK(order.size() == user_count_);
  if (order == users()) return;
  parent_->NoteEdit();
  absl::flat_hash_map<Instruction*, uint32_t> slots;
  for (uint32_t i = 0; i < user_count_; ++i) slots[user_array()[i]] = first_slots()[i];
  for (uint32_t i = 0; i < user_count_; ++i) PlaceUser(i, order[i], slots.at(order[i]));
}

// The operands and callees stay readable, which lets a pass go on from a removed instruction.
void Instruction::Detach() {
  for (uint32_t slot = 0; slot < operand_count_; ++slot) {
    if (links()[slot].next_slot == kNoSlot) operands_[slot]->RemoveUser(links()[slot].user_index);
  }
  for (uint32_t slot = 0; slot < callee_count_; ++slot) UnlinkCallee(slot);
  DropControlEdges();
  removed_ = true;
}

}  // namespace hlo
