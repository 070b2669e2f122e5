// What the readers of text and protos need of the IR beyond its public edits: cheap names, and
// putting one module together from pieces that other threads have built.

#pragma once

#include <memory>

#include "lib/ir/module.h"

namespace hlo::internal {

// Names come out as Module::AddComputation alone would make them. In a dump all are unique already,
// so each is registered while it is still in the cache, until the first one that must change.
class Assembler {
 public:
  explicit Assembler(Module& module) : module_(module) {}

  // Call this for each new instruction of a computation that has not joined the module yet.
  void TakeName(const Instruction& newest);
  // From now on a computation's instructions are named when it joins. Call this before anything
  // else gives a name in the module.
  void StopTakingNames();
  bool has_unique_names() const { return has_unique_names_; }
  Computation* AddComputation(Computation* computation);

  // The module keeps all that `piece` has allocated and saved, and the names that `names`, its
  // assembler, has taken. No computation of `piece` has joined it.
  void Absorb(std::unique_ptr<Module> piece, const Assembler& names);
  // These take what belongs to an absorbed piece. A moved instruction stays listed where it was.
  void Adopt(Computation& computation);
  static void MakeRoom(Computation& computation, size_t more);
  static void Move(Instruction& instruction, Computation& to);

  // For an instruction that was added with null for some operands, and without its callees.
  // Afterwards it is the last user of each of `missing`.
  static void SupplyOperands(Instruction& instruction, InstructionSpan missing);
  static void SupplyCallees(Instruction& instruction, ComputationSpan callees);

 private:
  Module& module_;
  bool has_unique_names_ = true;
};

}  // namespace hlo::internal
