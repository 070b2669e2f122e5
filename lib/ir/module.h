// A program: computations, one of which is the entry.

#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lib/ir/computation.h"
#include "lib/ir/module_config.h"
#include "lib/support/arena.h"
#include "lib/support/intern_table.h"
#include "lib/support/source.h"
#include "lib/support/status.h"

namespace hlo {

class NameRegistry;
class StackFrames;

// Owns its computations and instructions, their names and texts, and shares its source. When it is
// destroyed, so are the shapes and other interned values that nothing else holds. Any number of
// threads may read a module, and different modules may be edited at the same time.
class Module {
 public:
  // Names and messages refer to `source`, if there is one.
  explicit Module(std::string name, std::shared_ptr<const Source> source = nullptr);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  // A copy that prints the same, and that passes treat the same, down to the names they choose.
  // Computations and instructions have the ids that they would have here after Compact.
  std::unique_ptr<Module> Clone() const;
  // A module with no computations and a default header, but with this one's source and stack
  // frames. Instructions in it may use whatever this one has saved, even after it is gone.
  std::unique_ptr<Module> NewSibling(std::string name) const;

  const std::string& name() const { return name_; }
  void set_name(std::string name) { name_ = std::move(name); }
  const Source* source() const { return source_.get(); }
  // Of the header.
  Location location() const { return location_; }
  void set_location(Location location) { location_ = location; }
  const ModuleConfig& config() const { return config_; }
  ModuleConfig& mutable_config();
  const StackFrames& stack_frames() const { return *stack_frames_; }
  StackFrames& mutable_stack_frames() { return *stack_frames_; }

  Computation* entry() const { return entry_; }
  void set_entry(Computation* entry);
  // In module order: as in the text, additions last. A loop over this may add and remove.
  LiveRange<Computation> computations() const { return LiveRange<Computation>(computations_); }
  uint32_t id_bound() const { return static_cast<uint32_t>(computations_.size()); }
  // Linear in the number of computations.
  int64_t instruction_count() const;
  // Rises with each edit: see Computation::last_edit.
  uint64_t edit_count() const { return edit_count_; }
  // The count after the last change of the entry or the configuration.
  uint64_t last_header_edit() const { return last_header_edit_; }
  // Linear searches; null if nothing has the name.
  Computation* FindComputation(std::string_view name) const;
  Instruction* FindInstruction(std::string_view name) const;

  // An empty computation on the side.
  Computation* NewComputation(std::string_view name);
  // Makes a finished computation join the module, and gives it and its instructions unique names.
  // One that has joined stays as it is. Null for one that another module made.
  Computation* AddComputation(Computation* computation);
  // Removes it with all its instructions. Whatever still calls it must be removed too. False, with
  // nothing changed, for the entry and for one that is not in this module.
  bool RemoveComputation(Computation* computation);
  // Brings schedules up to date and closes holes, which renumbers ids. Runs after each pass.
  void Compact();

  // The instruction name that XLA gives for `wanted`. It lives as long as the module, and is never
  // given twice, even after its instruction is removed.
  std::string_view UniqueName(std::string_view wanted) { return UniqueSavedName(Save(wanted)); }

  // Copies that live as long as the module. A text that it owns already is not copied again.
  // Setters copy for themselves; saving first lets many instructions share one copy.
  [[gnu::always_inline]] std::string_view Save(std::string_view text) {
    const std::less_equal<> in_order;
    const bool in_source =
        in_order(source_text_.data(), text.data()) &&
        in_order(text.data() + text.size(), source_text_.data() + source_text_.size());
    if (text.empty()) return {};
    return in_source ? text : SaveOutsideSource(text);
  }
  // With its strings. One that is assigned to the result afterwards must be saved first.
  Metadata* Save(const Metadata& metadata);
  const Literal* Save(Literal literal);

 private:
  friend class Computation;
  friend class Instruction;
  friend class internal::Assembler;

  struct Storage;

  struct Sweeper {
    ~Sweeper() { FreeUnusedInternedValues(); }
  };

  std::string_view SaveOutsideSource(std::string_view text);
  std::string_view UniqueSavedName(std::string_view wanted);
  std::string_view UniqueNameFor(Opcode opcode, std::string_view saved_name);
  bool Owns(const Metadata& metadata) const;

  // A copy in the graph's arena, whose handles are released with the module.
  template <typename T>
  T* Hold(const T& value) {
    T* held = graph_arena_.New(value);
    if (internal::counts_references) graph_arena_.DestroyAtEnd(held);
    return held;
  }
  // Keeps what an edit replaces, since its editor may still have views into it.
  template <typename T>
  void Retire(const T& value) {
    if (internal::counts_references) Hold(value);
  }

  Computation* AddWithNamedInstructions(Computation* computation);

  // Fills the copy of `original`; `computations` has the copies by the ids of the originals.
  static void CopyBody(const Computation& original, const std::vector<Computation*>& computations);

  Sweeper sweeper_;  // First, so that it is destroyed after all that holds a handle.
  std::string name_;
  std::shared_ptr<const Source> source_;
  std::string_view source_text_;
  Location location_;
  ModuleConfig config_;
  std::unique_ptr<StackFrames> stack_frames_;
  Arena graph_arena_;
  std::shared_ptr<Storage> storage_;
  std::vector<std::shared_ptr<const Storage>> borrowed_storage_;
  std::deque<Computation> owned_computations_;
  std::vector<std::unique_ptr<Module>> pieces_;  // They own what other threads have parsed.
  SlotVector<Computation> computations_;
  Computation* entry_ = nullptr;
  uint64_t edit_count_ = 0;
  uint64_t last_header_edit_ = 0;
  std::unique_ptr<NameRegistry> instruction_names_;
  std::unique_ptr<NameRegistry> computation_names_;
};

inline void Computation::NoteEdit() { last_edit_ = ++module_->edit_count_; }
inline bool Computation::is_entry() const { return module_->entry() == this; }
inline bool Computation::is_scheduled() const {
  return module_->config().is_scheduled && !is_fused();
}

// The entry's parameter and root shapes as they are now.
ProgramShape ProgramShapeOf(const Computation& computation);

// An error that points at the source of `instruction`. The pieces are those of StrCat.
absl::Status LocatedError(const Instruction& instruction, std::string message);
template <typename... Pieces>
absl::Status ErrorAt(const Instruction& instruction, const Pieces&... pieces) {
  return LocatedError(instruction, StrCat(pieces...));
}

}  // namespace hlo
