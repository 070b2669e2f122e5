// A function: a graph of instructions with parameters and one root.

#pragma once

#include <bitset>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "lib/ir/instruction.h"
#include "lib/ir/live_range.h"

namespace hlo {

inline constexpr std::string_view kMainThread = "main";

// One naming of a computation: `instruction->callee(slot)`.
struct CallSite {
  Instruction* instruction;
  uint32_t slot;
};

// Owned by its module, and valid as long as that is, even after its removal.
class Computation {
 public:
  // Use Module::NewComputation.
  Computation(Module* module, std::string_view name) : module_(module), name_(name) {}
  Computation(const Computation&) = delete;
  Computation& operator=(const Computation&) = delete;

  Module& module() const { return *module_; }
  std::string_view name() const { return name_; }
  Location location() const { return location_; }
  std::string_view execution_thread() const { return execution_thread_; }
  // Rises in module order and is below Module::id_bound(). It changes in Module::Compact. Only a
  // computation that is in the module has one.
  uint32_t id() const { return id_; }
  bool is_in_module() const { return in_module_; }
  bool is_entry() const;

  Instruction* root() const { return root_; }
  // By number.
  InstructionSpan parameters() const { return parameters_; }
  Instruction* parameter(int64_t number) const { return parameters_[number]; }
  int64_t parameter_count() const { return static_cast<int64_t>(parameters_.size()); }

  // In creation order. A loop over this may add and remove: it skips what was removed, and does not
  // reach what was added. walk.h has the other orders.
  LiveRange<Instruction> instructions() const { return LiveRange<Instruction>(instructions_); }
  int64_t instruction_count() const { return instruction_count_; }
  uint32_t id_bound() const { return static_cast<uint32_t>(instructions_.size()); }
  // Null if it has been removed.
  Instruction* instruction(uint32_t id) const { return instructions_[id]; }

  // Those of its instructions that have callees, in creation order. The time is linear in their
  // count, not in that of all instructions.
  std::vector<Instruction*> CallingInstructions() const;
  // Those with this opcode, in creation order. It is many times faster than a loop over all.
  std::vector<Instruction*> InstructionsWith(Opcode opcode) const;
  // False if it has never had an instruction with this opcode, so that a pass need not look.
  bool MayHave(Opcode opcode) const { return opcodes_[static_cast<size_t>(opcode)]; }
  // The same for an instruction with a dynamic shape.
  bool may_have_dynamic_shape() const { return may_have_dynamic_shape_; }
  // Module::edit_count() after the last edit of its graph. Instructions' names, locations and
  // metadata do not count, nor does the schedule.
  uint64_t last_edit() const { return last_edit_; }

  // Every naming by an instruction that has not been removed, in no particular order.
  absl::Span<const CallSite> call_sites() const { return call_sites_; }
  // The fusion or the async-start that calls it, if there is one.
  Instruction* fusion() const { return fusion_count_ != 0 ? FindCaller(Opcode::kFusion) : nullptr; }
  Instruction* async_start() const {
    return async_start_count_ != 0 ? FindCaller(Opcode::kAsyncStart) : nullptr;
  }
  bool is_fused() const { return fusion_count_ != 0; }

  // In a scheduled module, every computation that is not fused has a sequence.
  bool is_scheduled() const;
  // Complete and valid between passes. During one it lacks what was added and still has what was
  // removed, until UpdateSchedule (schedule.h).
  InstructionSpan schedule() const { return schedule_; }

  // Edits. As with those of Instruction, passes use a Rewriter instead, and texts are copied.

  // Adds an instruction whose shape is given, and checks nothing. It asks for `name`; by default
  // its opcode's. The name is made unique at once if the computation is in the module, and
  // otherwise when it joins.
  //
  // A parameter takes the place of any other with its number, which must then be removed.
  Instruction* Add(const Operation& operation, std::string_view name = {});
  // As Add, with all else that `original` has but its control edges, and by default with its name.
  Instruction* AddCopy(const Operation& operation, const Instruction& original,
                       std::string_view name = {});
  // Takes an instruction out of another computation of the module, with the same result here as if
  // a copy were added. It reads `arguments` in place of parameters. Its other operands must have
  // been adopted, its users must follow, and the other computation must then be removed. It is no
  // parameter itself, and has no control edges.
  void Adopt(Instruction* instruction, InstructionSpan arguments);
  // Its control edges are dropped, and its callees stay in the module. The parameter list shrinks
  // when its last entries go. False, with nothing changed, unless it is a dead one of this
  // computation.
  bool Remove(Instruction* instruction);
  void set_root(Instruction* root);
  void set_location(Location location) { location_ = location; }
  void set_name(std::string_view name);
  void set_execution_thread(std::string_view thread);
  void set_schedule(std::vector<Instruction*> sequence) { schedule_ = std::move(sequence); }
  // Asks the next UpdateSchedule to put the new `instruction` just before `anchor`, which may be
  // removed by then, and after what was put there earlier. Does nothing without a schedule.
  void ScheduleBefore(Instruction* instruction, const Instruction* anchor);
  // Renumbers the ids as if the instructions had been created in `order`, which has each once.
  void SetCreationOrder(InstructionSpan order);
  // Closes the holes that removal leaves, and so renumbers ids. The schedule must be up to date.
  void Compact();

 private:
  friend class Instruction;
  friend class Module;
  friend class internal::Assembler;
  friend void UpdateSchedule(Computation& computation);

  struct Placement {
    Instruction* instruction;
    const Instruction* anchor;
  };

  Instruction* Create(const Operation& operation, std::string_view saved_name);
  [[gnu::always_inline]] void Append(Instruction* instruction, std::string_view saved_name);
  void AppendFromPiece(Instruction* instruction);
  Instruction* FindCaller(Opcode opcode) const;
  void NoteEdit();
  void Renumber();

  Module* module_;
  std::string_view name_;
  std::string_view execution_thread_ = kMainThread;
  Instruction* root_ = nullptr;
  SlotVector<Instruction> instructions_;
  absl::InlinedVector<Opcode, 16> opcode_by_id_;
  std::vector<Instruction*> calling_instructions_;  // Removed ones stay until Compact.
  std::bitset<kOpcodeCount> opcodes_;
  absl::InlinedVector<Instruction*, 2> parameters_;
  absl::InlinedVector<CallSite, 1> call_sites_;
  std::vector<Instruction*> schedule_;
  std::vector<Placement> placements_;
  uint64_t last_edit_ = 0;
  uint32_t instruction_count_ = 0;
  uint32_t fusion_count_ = 0;
  uint32_t async_start_count_ = 0;
  uint32_t id_ = 0;
  Location location_;
  bool in_module_ = false;
  bool may_have_dynamic_shape_ = false;
};

inline bool Instruction::is_root() const { return parent_->root() == this; }
inline Module& Instruction::module() const { return parent_->module(); }

}  // namespace hlo
