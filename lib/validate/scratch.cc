#include "lib/validate/scratch.h"

#include <vector>

#include "lib/ir/walk.h"
#include "lib/validate/stand_ins.h"

namespace hlo::validate {

Scratch::Scratch(const Module& like)
    : module_(like.NewSibling("scratch")), computation_(module_->NewComputation("scratch")) {}

const Instruction* Scratch::Add(Operation operation, absl::Span<const Shape> operand_shapes) {
  std::vector<Instruction*> operands;
  for (const Shape& shape : operand_shapes) {
    operands.push_back(computation_->Add({.opcode = Opcode::kParameter,
                                          .shape = shape,
                                          .parameter_number = computation_->parameter_count()}));
  }
  std::vector<Computation*> callees;
  for (const Computation* callee : operation.callees) {
    callees.push_back(CopyOf(*callee));
    if (callees.back() == nullptr) return nullptr;
  }
  operation.operands = operands;
  operation.callees = callees;
  return computation_->Add(operation);
}

Computation* Scratch::CopyOf(const Computation& reducer) {
  if (const auto known = copies_.find(&reducer); known != copies_.end()) return known->second;
  Computation* copy = module_->NewComputation(reducer.name());
  std::vector<Instruction*> copies(reducer.id_bound());
  for (const Instruction* instruction : PostOrder(reducer)) {
    if (!instruction->callees().empty() || NeedsStandIn(*instruction)) return nullptr;
    std::vector<Instruction*> operands;
    for (const Instruction* x : instruction->operands()) operands.push_back(copies[x->id()]);
    Operation operation = instruction->operation();
    operation.operands = operands;
    copies[instruction->id()] = copy->Add(operation);
  }
  copy->set_root(copies[reducer.root()->id()]);
  return copies_[&reducer] = copy;
}

}  // namespace hlo::validate
