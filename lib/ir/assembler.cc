#include "lib/ir/assembler.h"

#include <utility>

#include "lib/ir/name_registry.h"

namespace hlo::internal {

[[gnu::flatten]] void Assembler::TakeName(const Instruction& newest) {
  if (has_unique_names_ && !module_.instruction_names_->TakeIfFree(newest.name())) {
    StopTakingNames();
  }
}

// Only the computations that have joined keep their names.
[[gnu::noinline]] void Assembler::StopTakingNames() {
  if (!std::exchange(has_unique_names_, false)) return;
  *module_.instruction_names_ = {};
  for (const Computation* computation : module_.computations()) {
    for (const Instruction* instruction : computation->instructions()) {
      module_.instruction_names_->TakeIfFree(instruction->name());
    }
  }
}

Computation* Assembler::AddComputation(Computation* computation) {
  return has_unique_names_ ? module_.AddWithNamedInstructions(computation)
                           : module_.AddComputation(computation);
}

void Assembler::Absorb(std::unique_ptr<Module> piece, const Assembler& names) {
  if (!has_unique_names_ || !names.has_unique_names_ ||
      !module_.instruction_names_->TakeAllIfFree(*piece->instruction_names_)) {
    StopTakingNames();
  }
  *piece->instruction_names_ = {};
  module_.borrowed_storage_.push_back(piece->storage_);
  module_.pieces_.push_back(std::move(piece));
}

void Assembler::Adopt(Computation& computation) { computation.module_ = &module_; }

void Assembler::MakeRoom(Computation& computation, size_t more) {
  computation.instructions_.reserve(computation.id_bound() + more);
}

void Assembler::Move(Instruction& instruction, Computation& to) {
  to.AppendFromPiece(&instruction);
}

void Assembler::SupplyOperands(Instruction& instruction, InstructionSpan missing) {
  instruction.LinkMissingOperands(missing);
}

void Assembler::SupplyCallees(Instruction& instruction, ComputationSpan callees) {
  if (callees.empty()) return;
  instruction.LinkCallees(callees, instruction.arena());
  instruction.parent()->calling_instructions_.push_back(&instruction);
}

}  // namespace hlo::internal
