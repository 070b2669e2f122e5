#include "lib/ir/module.h"

#include <algorithm>

#include "lib/ir/name_registry.h"
#include "lib/ir/schedule.h"
#include "lib/ir/stack_frames.h"
#include "lib/support/diagnostic.h"

namespace hlo {

// What instructions refer to but do not own, and so share with their copies in other modules.
struct Module::Storage {
  Arena arena;
  std::deque<Literal> literals;
};

Module::Module(std::string name, std::shared_ptr<const Source> source)
    : name_(std::move(name)),
      source_(std::move(source)),
      source_text_(source_ != nullptr ? source_->text() : std::string_view()),
      stack_frames_(std::make_unique<StackFrames>()),
      storage_(std::make_shared<Storage>()),
      instruction_names_(std::make_unique<NameRegistry>()),
      computation_names_(std::make_unique<NameRegistry>()) {}

Module::~Module() {
  const InterningScope scope;
  graph_arena_.DestroyObjects();
}

std::unique_ptr<Module> Module::NewSibling(std::string name) const {
  auto sibling = std::make_unique<Module>(std::move(name), source_);
  sibling->location_ = location_;
  *sibling->stack_frames_ = *stack_frames_;
  sibling->borrowed_storage_ = borrowed_storage_;
  sibling->borrowed_storage_.push_back(storage_);
  return sibling;
}

std::unique_ptr<Module> Module::Clone() const {
  std::unique_ptr<Module> clone = NewSibling(name_);
  clone->config_ = config_;
  *clone->instruction_names_ = *instruction_names_;
  *clone->computation_names_ = *computation_names_;

  // A pass can make a computation call a later one, so all exist before any is filled.
  std::vector<Computation*> copies(id_bound());
  for (const Computation* computation : computations()) {
    Computation* copy = copies[computation->id()] = clone->NewComputation(computation->name());
    copy->id_ = clone->id_bound();
    clone->computations_.push_back(copy);
  }
  for (const Computation* computation : computations()) {
    CopyBody(*computation, copies);
    copies[computation->id()]->in_module_ = true;
  }
  if (entry_ != nullptr) clone->entry_ = copies[entry_->id()];
  return clone;
}

void Module::CopyBody(const Computation& original, const std::vector<Computation*>& computations) {
  Computation& body = *computations[original.id()];
  body.location_ = original.location_;
  body.execution_thread_ = original.execution_thread_;

  std::vector<Instruction*> copies(original.id_bound());
  std::vector<Instruction*> list;
  const auto copies_of = [&](InstructionSpan instructions) -> InstructionSpan {
    list.clear();
    for (const Instruction* instruction : instructions) list.push_back(copies[instruction->id()]);
    return list;
  };

  // An operand can be younger than its user, which then gets its operands afterwards.
  for (const Instruction* instruction : original.instructions()) {
    absl::InlinedVector<Computation*, 2> callees;
    for (Computation* callee : instruction->callees())
      callees.push_back(computations[callee->id()]);
    Operation operation = instruction->operation();
    operation.callees = callees;
    operation.operands = copies_of(instruction->operands());
    if (std::find(list.begin(), list.end(), nullptr) != list.end()) operation.operands = {};
    Instruction* copy = copies[instruction->id()] = body.Add(operation, instruction->name());
    copy->set_location(instruction->location());
    copy->set_metadata(instruction->metadata());
    copy->set_annotations(instruction->annotations());
  }
  for (const Instruction* instruction : original.instructions()) {
    Instruction* copy = copies[instruction->id()];
    if (copy->operand_count() != instruction->operand_count()) {
      copy->SetOperands(copies_of(instruction->operands()));
    }
    for (Instruction* before : copies_of(instruction->control_predecessors())) {
      copy->EnsureRare().predecessors.Append(before, copy->arena());
    }
    for (Instruction* after : copies_of(instruction->control_successors())) {
      copy->EnsureRare().successors.Append(after, copy->arena());
    }
  }
  for (const Instruction* instruction : original.instructions()) {
    copies[instruction->id()]->SetUserOrder(copies_of(instruction->users()));
  }
  body.root_ = copies[original.root()->id()];
  for (const Instruction* instruction : original.schedule()) {
    if (!instruction->is_removed()) body.schedule_.push_back(copies[instruction->id()]);
  }
}

ModuleConfig& Module::mutable_config() {
  last_header_edit_ = ++edit_count_;
  return config_;
}

void Module::set_entry(Computation* entry) {
  last_header_edit_ = ++edit_count_;
  entry_ = entry;
}

int64_t Module::instruction_count() const {
  int64_t count = 0;
  for (const Computation* computation : computations()) count += computation->instruction_count();
  return count;
}

Computation* Module::FindComputation(std::string_view name) const {
  for (Computation* computation : computations()) {
    if (computation->name() == name) return computation;
  }
  return nullptr;
}

Instruction* Module::FindInstruction(std::string_view name) const {
  for (const Computation* computation : computations()) {
    for (Instruction* instruction : computation->instructions()) {
      if (instruction->name() == name) return instruction;
    }
  }
  return nullptr;
}

Computation* Module::NewComputation(std::string_view name) {
  return &owned_computations_.emplace_back(this, Save(name));
}

Computation* Module::AddComputation(Computation* computation) {
  if (&computation->module() != this) return nullptr;
  if (computation->in_module_) return computation;
  for (Instruction* instruction : computation->instructions()) {
    instruction->SetSavedName(UniqueNameFor(instruction->opcode(), instruction->name()));
  }
  return AddWithNamedInstructions(computation);
}

Computation* Module::AddWithNamedInstructions(Computation* computation) {
  std::string_view name = computation->name();
  if (IsReservedName(name)) name = Save(UnreservedName(name));
  computation->name_ = computation_names_->Register(name, storage_->arena);
  computation->NoteEdit();
  computation->in_module_ = true;
  computation->id_ = id_bound();
  computations_.push_back(computation);
  return computation;
}

bool Module::RemoveComputation(Computation* computation) {
  if (&computation->module() != this || !computation->in_module_ || computation == entry_)
    return false;
  // The edges within the computation go with it; only those to other computations need undoing.
  for (Instruction* instruction : computation->instructions()) {
    for (uint32_t slot = 0; slot < instruction->callee_count_; ++slot) {
      instruction->UnlinkCallee(slot);
    }
    instruction->removed_ = true;
    computation->instructions_[instruction->id()] = nullptr;
  }
  computation->instruction_count_ = 0;
  computation->in_module_ = false;
  computations_[computation->id()] = nullptr;
  return true;
}

void Module::Compact() {
  computations_.erase(std::remove(computations_.begin(), computations_.end(), nullptr),
                      computations_.end());
  for (uint32_t id = 0; id < id_bound(); ++id) {
    Computation& computation = *computations_[id];
    computation.id_ = id;
    UpdateSchedule(computation);
    computation.Compact();
  }
}

std::string_view Module::UniqueSavedName(std::string_view wanted) {
  return instruction_names_->Register(wanted, storage_->arena);
}

[[gnu::noinline]] std::string_view Module::UniqueNameFor(Opcode opcode,
                                                         std::string_view saved_name) {
  const std::string_view stem = NameOf(opcode);
  const bool is_default = saved_name.data() == stem.data() && saved_name.size() == stem.size();
  return is_default ? instruction_names_->Register(opcode, storage_->arena)
                    : UniqueSavedName(saved_name);
}

std::string_view Module::SaveOutsideSource(std::string_view text) {
  return storage_->arena.Contains(text.data()) ? text : storage_->arena.Copy(text);
}

bool Module::Owns(const Metadata& metadata) const {
  const auto is_home = [&](const auto& storage) { return storage.get() == metadata.home.storage; };
  if (is_home(storage_)) return true;
  for (const auto& storage : borrowed_storage_) {
    if (is_home(storage)) return true;
  }
  return false;
}

Metadata* Module::Save(const Metadata& metadata) {
  Metadata* saved = storage_->arena.New(metadata);
  if (internal::counts_references) storage_->arena.DestroyAtEnd(saved);
  saved->home.storage = storage_.get();
  if (metadata.home.storage != nullptr && Owns(metadata)) return saved;
  saved->op_name = Save(metadata.op_name);
  saved->source_file = Save(metadata.source_file);
  saved->scheduling_name = Save(metadata.scheduling_name);
  return saved;
}

const Literal* Module::Save(Literal literal) {
  return &storage_->literals.emplace_back(std::move(literal));
}

ProgramShape ProgramShapeOf(const Computation& computation) {
  ProgramShape shape{.result = computation.root()->shape()};
  for (const Instruction* parameter : computation.parameters()) {
    shape.parameters.push_back(parameter->shape());
  }
  return shape;
}

absl::Status LocatedError(const Instruction& instruction, std::string message) {
  return ToStatus(instruction.module().source(), {{instruction.location(), std::move(message)}});
}

}  // namespace hlo
