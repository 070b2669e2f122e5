#include "lib/reduce/shrinker.h"

#include <algorithm>

#include "lib/inspect/excerpt.h"
#include "lib/ir/walk.h"
#include "lib/rewrite/builder.h"

namespace hlo {
namespace {

bool HasOneOperandPerParameter(CallSite site) {
  return site.instruction->Is(Opcode::kCall) || site.instruction->Is(Opcode::kFusion);
}

}  // namespace

ModuleEditor::ModuleEditor(Module& module)
    : module_(module), signature_(ProgramShapeOf(*module.entry())) {}

Instruction* ModuleEditor::StandIn(Computation& computation, Shape shape) {
  if (!computation.is_entry() || shape.holds_buffer()) return Zeros(computation, shape);
  return Builder(computation).Parameter(computation.parameter_count(), shape, "p");
}

Instruction* ModuleEditor::Zeros(Computation& computation, Shape shape) {
  const auto known = zeros_.find({&computation, shape});
  if (known != zeros_.end() && !known->second->is_removed()) return known->second;
  Builder builder(computation);
  Instruction* zeros = nullptr;
  if (shape.is_array()) {
    zeros = builder.Splat(shape, 0);
  } else if (shape.is_tuple()) {
    std::vector<Instruction*> elements;
    for (const Shape element : shape.elements()) elements.push_back(Zeros(computation, element));
    zeros = builder.Tuple(elements);
  } else if (shape.is_token()) {
    zeros = builder.Add({Opcode::kAfterAll, shape});
  } else {
    zeros = builder.Add({Opcode::kCustomCall,
                         shape,
                         {},
                         Attributes().With(attr::kCustomCallTarget, "CreateBuffer")});
  }
  return zeros_[{&computation, shape}] = zeros;
}

void ModuleEditor::Replace(Instruction* old_value, Instruction* replacement) {
  old_value->ReplaceUsesWith(replacement);
  if (old_value->is_root()) SetRoot(replacement);
  Release(old_value);
}

void ModuleEditor::SetOperand(Instruction& user, int64_t i, Instruction* value) {
  Release(user.operand(i));
  user.SetOperand(i, value);
}

void ModuleEditor::SetRoot(Instruction* root) {
  Release(root->parent()->root());
  root->parent()->set_root(root);
}

void ModuleEditor::Sweep() {
  while (!released_.empty() || !released_computations_.empty()) {
    for (Instruction* instruction : std::exchange(released_, {})) SweepOne(instruction);
    for (Computation* computation : std::exchange(released_computations_, {})) {
      SweepOne(computation);
    }
  }
}

void ModuleEditor::SweepOne(Instruction* instruction) {
  if (instruction->is_removed() || !instruction->parent()->is_in_module()) return;
  if (!instruction->is_dead()) return;
  if (instruction->Is(Opcode::kParameter)) {
    unused_parameters_.insert(instruction);
    return;
  }
  for (Instruction* operand : instruction->operands()) Release(operand);
  for (Computation* callee : instruction->callees()) Release(callee);
  instruction->parent()->Remove(instruction);
}

void ModuleEditor::SweepOne(Computation* computation) {
  if (!computation->is_in_module() || computation->is_entry()) return;
  if (!computation->call_sites().empty()) return;
  for (const Instruction* instruction : computation->instructions()) {
    for (Computation* callee : instruction->callees()) Release(callee);
  }
  module_.RemoveComputation(computation);
}

void ModuleEditor::Finish() {
  Sweep();
  // A dropped operand may leave a parameter of the caller unused.
  for (Computation* computation : CalleesFirstOrder(module_)) {
    if (!computation->is_in_module()) continue;
    DropUnusedParameters(*computation);
    Sweep();
  }
  module_.Compact();
  UpdateHeader();
  DropUnusedStackFrames(module_);
}

void ModuleEditor::DropUnusedParameters(Computation& computation) {
  const absl::Span<const CallSite> sites = computation.call_sites();
  if (!std::all_of(sites.begin(), sites.end(), HasOneOperandPerParameter)) return;
  const std::vector<Instruction*> parameters(computation.parameters().begin(),
                                             computation.parameters().end());
  std::vector<bool> dropped;
  std::vector<Instruction*> obsolete;
  int64_t kept = 0;
  for (Instruction* parameter : parameters) {
    dropped.push_back(parameter->is_dead() && unused_parameters_.contains(parameter));
    if (dropped.back()) {
      obsolete.push_back(parameter);
      continue;
    }
    Operation renumbered = parameter->operation();
    renumbered.parameter_number = kept++;
    if (obsolete.empty()) continue;
    Instruction* copy = computation.AddCopy(renumbered, *parameter);
    copy->set_name(parameter->name());
    Replace(parameter, copy);
    obsolete.push_back(parameter);
  }
  if (obsolete.empty()) return;
  for (Instruction* parameter : obsolete) computation.Remove(parameter);
  for (const CallSite site : sites) DropOperands(*site.instruction, dropped);
}

void ModuleEditor::DropOperands(Instruction& caller, const std::vector<bool>& dropped) {
  std::vector<Instruction*> operands;
  for (size_t i = 0; i < caller.operands().size(); ++i) {
    if (i < dropped.size() && !dropped[i]) {
      operands.push_back(caller.operand(i));
    } else {
      Release(caller.operand(i));
    }
  }
  caller.SetOperands(operands);
  caller.set_attributes(caller.attributes().Without(attr::kOutputToOperandAliasing));
}

void ModuleEditor::UpdateHeader() {
  ProgramShape signature = ProgramShapeOf(*module_.entry());
  if (signature.parameters == signature_.parameters && signature.result == signature_.result) {
    return;
  }
  ModuleConfig& config = module_.mutable_config();
  config.entry_computation_layout = std::move(signature);
  config.input_output_alias.clear();
  config.buffer_donors.clear();
  config.allow_spmd_sharding_propagation_to_parameters.clear();
  config.allow_spmd_sharding_propagation_to_output.clear();
}

void ChangeShape(Instruction& instruction, Shape shape) {
  instruction.set_shape(shape);
  instruction.set_attributes(instruction.attributes()
                                 .Without(attr::kOutputToOperandAliasing)
                                 .Without(attr::kParameterReplication));
  instruction.set_sharding({});
  instruction.mutable_annotations().origin = {};
}

}  // namespace hlo
