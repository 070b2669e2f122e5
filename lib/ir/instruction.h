// One operation in a computation's graph.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/types/span.h"
#include "lib/ir/annotations.h"
#include "lib/ir/attributes.h"
#include "lib/ir/opcode.h"
#include "lib/ir/pointer_list.h"
#include "lib/support/source.h"
#include "lib/types/literal.h"
#include "lib/types/shape.h"

namespace hlo {

class Arena;
class Computation;
class Instruction;
class Module;
namespace internal {
class Assembler;
}

using InstructionSpan = absl::Span<Instruction* const>;
using ComputationSpan = absl::Span<Computation* const>;

// What an instruction is made from, and what its shape is inferred from. It may be stored: it
// has its own lists, and only points at the instructions, the computations and the literal.
struct Operation {
  Opcode opcode = Opcode::kUnknown;
  Shape shape = {};
  PointerList<Instruction> operands = {};
  Attributes attributes = {};
  // while: body, condition. conditional: true, false, or the branches. select-and-scatter: select,
  // scatter. An async-update or async-done has none; its start has the wrapped computation.
  PointerList<Computation> callees = {};
  const Literal* literal = nullptr;  // constant; Computation::Add copies it.
  int64_t parameter_number = 0;      // parameter.
};

// An instruction lives in its module's arena, so a pointer to it stays valid as long as the module,
// even after its removal. Spans that it gives out last until the next edit of that list.
//
// The edits here keep use lists right and do nothing more. Passes edit through a Rewriter, which
// also sees to names, metadata, control edges and the schedule.
class Instruction {
 public:
  Instruction(const Instruction&) = delete;
  Instruction& operator=(const Instruction&) = delete;

  Opcode opcode() const { return opcode_; }
  bool Is(Opcode opcode) const { return opcode_ == opcode; }
  const Shape& shape() const { return shape_; }
  ElementType element_type() const { return shape_.element_type(); }
  std::string_view name() const { return {name_, name_size_}; }
  // Of its name in the input, or of the instruction that it was made for.
  Location location() const { return location_; }
  Computation* parent() const { return parent_; }
  Module& module() const;
  // Rises in creation order and is below parent()->id_bound(), so it indexes side tables. It
  // changes in Computation::Compact, which runs between passes.
  uint32_t id() const { return id_; }
  bool is_removed() const { return removed_; }
  bool is_root() const;
  // No users, and not the root. Control edges are not uses.
  bool is_dead() const { return user_count_ == 0 && !is_root(); }
  // This instruction as an Operation, to infer from or to make a variant of. Its lists are
  // the instruction's own, and so last as long as the module and show later edits.
  Operation operation() const;

  InstructionSpan operands() const { return {operands_, operand_count_}; }
  Instruction* operand(int64_t i) const { return operands_[i]; }
  int64_t operand_count() const { return operand_count_; }
  // Each once, in XLA's order: by first use, with the last one filling any gap.
  InstructionSpan users() const { return {user_array(), user_count_}; }
  int64_t user_count() const { return user_count_; }

  InstructionSpan control_predecessors() const;
  InstructionSpan control_successors() const;
  bool has_control_edges() const {
    return rare_ != nullptr && rare_->predecessors.size + rare_->successors.size != 0;
  }

  ComputationSpan callees() const {
    return {callee_count_ != 0 ? payload_.callees : nullptr, callee_count_};
  }
  // With no argument: `to_apply` or `calls`.
  Computation* callee(int64_t i = 0) const { return payload_.callees[i]; }
  Computation* while_body() const { return callee(0); }
  Computation* while_condition() const { return callee(1); }
  // For any member of an async chain; null if the chain has no start.
  const Instruction* AsyncStart() const;

  const Attributes& attributes() const { return attributes_; }
  template <typename T>
  decltype(auto) Get(AttributeKey<T> key) const {
    return attributes_.Get(key);
  }
  template <typename T>
  bool Has(AttributeKey<T> key) const {
    return attributes_.Has(key);
  }
  const Literal& literal() const { return *payload_.literal; }
  int64_t parameter_number() const { return payload_.parameter_number; }

  // Null if there is none.
  const Metadata* metadata() const { return metadata_; }
  std::string_view op_name() const {
    return metadata_ != nullptr ? metadata_->op_name : std::string_view();
  }
  const Annotations& annotations() const {
    return rare_ != nullptr ? rare_->annotations : kNoAnnotations;
  }
  // False only if it has no annotation and no control edge.
  bool is_annotated() const { return rare_ != nullptr; }
  const Interned<Sharding>& sharding() const { return annotations().sharding; }
  std::string_view backend_config() const { return annotations().backend_config; }
  std::optional<std::string_view> FrontendAttribute(std::string_view key) const;

  // Whether it has an unknown opcode or attribute. Passes leave such an instruction in place.
  bool is_opaque() const { return static_cast<bool>(annotations().unknown); }
  // Not counting its callees, which SideEffects (side_effects.h) does. True if it is opaque.
  bool HasOwnSideEffect() const;

  // Edits. Texts are copied, unless the module owns them already. What is replaced lives on with
  // the module, and so do views into it.

  void set_shape(const Shape& shape);
  void set_location(Location location) { location_ = location; }
  // It must be unique in the module: see Module::UniqueName.
  void set_name(std::string_view name);
  void set_attributes(const Attributes& attributes);
  template <typename T>
  void Set(AttributeKey<T> key, std::type_identity_t<T> value) {
    set_attributes(attributes_.With(key, std::move(value)));
  }
  void set_metadata(const Metadata* metadata);
  void set_annotations(const Annotations& annotations);
  // A backend_config that is assigned through this must come from Module::Save.
  Annotations& mutable_annotations();
  void set_backend_config(std::string_view config);
  void set_sharding(Interned<Sharding> sharding);
  // Null removes the attribute.
  void SetFrontendAttribute(std::string_view key, std::optional<std::string_view> value);

  // Constant time, for any fan-out and any number of operands.
  void SetOperand(int64_t i, Instruction* value);
  // Makes every operand that is `old_value` be `new_value`.
  void ReplaceOperand(Instruction* old_value, Instruction* new_value);
  // The same for the value of operand `i`, which saves a search.
  void ReplaceOperandAt(int64_t i, Instruction* new_value);
  // Any number of them. Those that stay keep this instruction's place among their users.
  void SetOperands(InstructionSpan operands);
  // Gives every user but `replacement` itself `replacement` instead. The root stays as it is.
  void ReplaceUsesWith(Instruction* replacement);
  // Reorders the users; `order` is a permutation of them.
  void SetUserOrder(InstructionSpan order);

  void SetCallee(int64_t i, Computation* callee);

  // Adding an edge that exists does nothing. Both lists close up in order.
  void AddControlPredecessor(Instruction* predecessor);
  void RemoveControlPredecessor(Instruction* predecessor);
  void DropControlEdges();

 private:
  friend class Computation;
  friend class Module;
  friend class internal::Assembler;

  static const Annotations kNoAnnotations;
  static constexpr uint32_t kNoSlot = UINT32_MAX;

  // What an operand slot knows, so that it can be unlinked without a search.
  struct Link {
    uint32_t user_index;  // This instruction's place among the operand's users.
    uint32_t next_slot;   // The next slot with the same operand.
  };

  struct EdgeList {
    Instruction** data = nullptr;
    uint32_t size = 0;
    uint32_t capacity = 0;

    void Append(Instruction* instruction, Arena& arena);
    void Erase(const Instruction* instruction);
  };

  struct Rare {
    Annotations annotations;
    EdgeList predecessors;
    EdgeList successors;
  };

  Instruction(const Operation& operation, Computation* parent, uint32_t id, Arena& arena);

  void SetSavedName(std::string_view name) {
    name_ = name.data();
    name_size_ = static_cast<uint32_t>(name.size());
  }
  Arena& arena() const;
  Rare& EnsureRare();
  void Detach();

  // The links follow the operands, the first slots follow the users, and the places among each
  // callee's callers follow the callees, each pair in one block.
  Link* links() const { return reinterpret_cast<Link*>(operands_ + operand_count_); }
  uint32_t user_capacity() const { return uint32_t{1} << log_user_capacity_; }
  Instruction* const* user_array() const {
    return log_user_capacity_ == 0 ? &users_.only : users_.many;
  }
  Instruction** user_array() { return log_user_capacity_ == 0 ? &users_.only : users_.many; }
  uint32_t* first_slots() {
    return log_user_capacity_ == 0 ? &only_first_slot_
                                   : reinterpret_cast<uint32_t*>(users_.many + user_capacity());
  }
  uint32_t* caller_indices() const {
    return reinterpret_cast<uint32_t*>(payload_.callees + callee_count_);
  }

  [[gnu::noinline]] void GrowUsers(Arena& arena);
  [[gnu::always_inline]] uint32_t AppendUser(Instruction* user, Arena& arena);
  void RemoveUser(uint32_t index);
  void PlaceUser(uint32_t index, Instruction* user, uint32_t first_slot);
  uint32_t FindUser(const Instruction* user) const;
  [[gnu::always_inline]] void LinkNewSlot(uint32_t slot, Instruction* value, Arena& arena);
  void LinkMissingOperands(InstructionSpan missing);
  void Relink(InstructionSpan arguments, Arena& arena);
  void LinkSlot(uint32_t slot, Instruction* value, uint32_t user_index);
  void MoveSlots(Instruction* old_value, uint32_t user_index, Instruction* new_value);
  void LinkCallees(ComputationSpan callees, Arena& arena);
  void LinkCallee(uint32_t slot, Computation* callee);
  void UnlinkCallee(uint32_t slot);

  Opcode opcode_;
  bool removed_ = false;
  uint8_t log_user_capacity_ = 0;
  uint32_t id_;
  Shape shape_;
  const char* name_ = nullptr;
  uint32_t name_size_ = 0;
  uint32_t operand_count_;
  Instruction** operands_ = nullptr;
  union {
    Instruction* only;
    Instruction** many;
  } users_ = {};
  uint32_t user_count_ = 0;
  uint32_t only_first_slot_ = kNoSlot;
  Attributes attributes_;
  const Metadata* metadata_ = nullptr;
  Rare* rare_ = nullptr;
  Computation* parent_;
  union {
    Computation** callees;
    const Literal* literal;
    int64_t parameter_number;
  } payload_ = {};
  uint32_t callee_count_ = 0;
  Location location_;
};

static_assert(sizeof(Instruction) == 104, "memory use and speed follow this size");

}  // namespace hlo
