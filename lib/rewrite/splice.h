// Copies the body of a call or a fusion to where that stands, keeping every ordering.

#pragma once

#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/rewrite/rewriter.h"

namespace hlo {

// One copy of the callee of `caller`. After Copy, the user makes Result() take over from `caller`.
class Splice {
 public:
  using CopyFunction =
      absl::FunctionRef<Instruction*(const Instruction& original, InstructionSpan operands)>;

  // `order` lists all of the callee, each instruction after its operands and control predecessors.
  // It must outlive the splice.
  Splice(Instruction& caller, InstructionSpan order, SideEffects& effects)
      : caller_(caller), callee_(*caller.callee()), order_(order), effects_(effects) {}

  // Has `copy` add each instruction but the parameters, which stand for the operands. The copies
  // get the callee's control edges, the caller's control predecessors and its place in the
  // schedule. A `bitcast` of an operand in another layout than its parameter's reads a `copy`.
  void Copy(CopyFunction copy);

  // Whether Move gives the same graph as a Copy that clones.
  bool MayMove() const;
  // In place of Copy: moves the instructions themselves, and shows each to `moved`. What is left of
  // the callee must be removed once `caller` is.
  void Move(absl::FunctionRef<void(uint32_t old_id, Instruction&)> moved);

  // The counterpart of the callee's root, or a `copy` of it if that cannot take the
  // caller's place. Also makes the caller's control successors wait for the side effects that it
  // does not depend on. Call it once.
  Instruction* Result();

  // After Copy: the copy of an instruction of the callee, or the operand that a parameter stands
  // for.
  Instruction* CounterpartOf(const Instruction& original) const {
    return counterparts_[original.id()];
  }

 private:
  bool MayTakeOver(const Instruction& result) const;
  Instruction* CopyOf(Instruction* value, Shape shape) const;
  void CopyControlEdges(const Instruction& original, Instruction& copy) const;
  void OrderAfterParameterPredecessors(const Instruction& parameter, Instruction& copy) const;
  void Schedule() const;
  void OrderSideEffectsBeforeSuccessors() const;

  Instruction& caller_;
  const Computation& callee_;
  InstructionSpan order_;
  SideEffects& effects_;
  std::vector<Instruction*> counterparts_;  // By id.
  Instruction* result_ = nullptr;
};

}  // namespace hlo
