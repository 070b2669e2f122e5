// BodyBuilder's instructions and operands.

#include <algorithm>
#include <charconv>
#include <string>

#include "parser/body_builder.h"
#include "parser/scanner.h"

namespace hlo {
namespace {

// One sharding on a tuple stands for each of its leaves.
Interned<Sharding> SpreadOverLeaves(Interned<Sharding> sharding, Shape shape) {
  if (!sharding || sharding->is_tuple() || !shape.is_tuple()) return sharding;
  return Sharding::Tuple(std::vector(std::max<int64_t>(shape.leaf_count(), 1), sharding));
}

// As in XLA, an element of a `tuple` instruction comes from where that operand of it came from.
void InheritElementOrigin(Instruction& element) {
  const Instruction& tuple = *element.operand(0);
  if (!tuple.Is(Opcode::kTuple) || element.annotations().origin) return;
  const int64_t index = element.Get(attr::kIndex);
  if (index < 0 || index >= tuple.operand_count()) return;
  if (const Interned<Origin> origin = tuple.operand(index)->annotations().origin) {
    element.mutable_annotations().origin = origin;
  }
}

void ApplyExtras(Draft::Extras& extras, Instruction& instruction) {
  Annotations& annotations = extras.annotations;
  annotations.sharding = SpreadOverLeaves(annotations.sharding, instruction.shape());
  if (!extras.unknown.opcode.empty() || !extras.unknown.attributes.empty()) {
    annotations.unknown = Interned(std::move(extras.unknown));
  }
  instruction.set_annotations(annotations);
}

void CheckWrittenShape(const Step& operand, const Instruction& found) {
  if (Compatible(operand.shape, found.shape())) return;
  FailWithNote(found.location(), "it is defined here", operand.location, "the operand ",
               Mention{operand.name}, " is written as ", WithoutLayout{operand.shape},
               ", but it is ", WithoutLayout{found.shape()});
}

}  // namespace

void BodyBuilder::Build(StepBatch& batch) {
  Draft* draft = batch.drafts.data();
  constexpr size_t kLookAhead = 8;
  for (size_t i = 0; i < batch.step_count; ++i) {
    if (scope_ != nullptr && i + kLookAhead < batch.step_count) {
      scope_->Prefetch(batch.steps[i + kLookAhead].hash);
    }
    const Step& step = batch.steps[i];
    switch (step.kind) {
      case Step::Kind::kOperand:
      case Step::Kind::kNewOperand:
      case Step::Kind::kPredecessor:
        open_inputs_.push_back(ResolveInstruction(step));
        break;
      case Step::Kind::kElement:
        open_inputs_.back() = TakeElement(*open_inputs_.back(), step);
        break;
      case Step::Kind::kInstruction:
        BuildInstruction(step, *draft++);
        break;
      default:
        TakeComputationStep(step);
    }
  }
}

inline Instruction* BodyBuilder::ResolveInstruction(const Step& step) {
  Instruction* found = scope_->Find(step.name, step.hash);
  if (found == nullptr) return ResolveUndefined(step);
  if (step.shape) CheckWrittenShape(step, *found);
  return found;
}

// The path is the name of the new instruction until Finish, and no written name has a `#`.
Instruction* BodyBuilder::TakeElement(Instruction& tuple, const Step& step) {
  Instruction* element = scope_->Find(step.name, step.hash);
  if (element == nullptr) {
    const size_t mark = step.name.rfind('#');
    int64_t index = 0;
    std::from_chars(step.name.data() + mark + 1, step.name.data() + step.name.size(), index);
    const Shape shape = tuple.shape();
    if (!shape.is_tuple() || index < 0 || index >= shape.tuple_size()) {
      FailWithNote(tuple.location(), "it is defined here", step.location,
                   Mention{step.name.substr(0, mark)}, " has no element ", index, ", since it is ",
                   shape.is_tuple() ? StrCat("a tuple of ", shape.tuple_size())
                                    : ToString(WithoutLayout{shape}));
    }
    auto [known, is_new] = index_attributes_.try_emplace(index);
    if (is_new) known->second = Attributes().With(attr::kIndex, index);
    element = scope_->computation()->Add(
        {Opcode::kGetTupleElement, shape.element(index), {&tuple}, known->second}, step.name);
    element->set_location(step.location);
    Define(*element, step.hash);
    elements_.emplace_back(element, step.name);
  }
  if (step.shape) CheckWrittenShape(step, *element);
  return element;
}

void BodyBuilder::Finish() {
  async_chains_.Finish();
  // Only now is it known which names the text itself uses.
  std::string name;
  for (const auto& [element, path] : elements_) {
    name = path;
    std::replace(name.begin(), name.end(), '#', '_');
    if (IsReservedName(name)) name = UnreservedName(name);
    element->set_name(module_.UniqueName(module_.Save(name)));
  }
}

Instruction* BodyBuilder::ResolveUndefined(const Step& step) {
  Computation& computation = *scope_->computation();
  if (step.kind != Step::Kind::kNewOperand) {
    std::vector<std::string_view> defined;
    for (const Instruction* other : computation.instructions()) defined.push_back(other->name());
    FailOnUndefined(step.name, "instruction", defined);
  }
  const int64_t number = computation.parameter_count();
  std::string_view name = step.name.empty() ? module_.Save(StrCat('_', number)) : step.name;
  if (IsReservedName(name)) name = module_.Save(UnreservedName(name));
  Instruction* parameter = computation.Add(
      {.opcode = Opcode::kParameter, .shape = step.shape, .parameter_number = number}, name);
  parameter->set_location(step.location);
  Define(*parameter, HashName(name));
  return parameter;
}

inline void BodyBuilder::BuildInstruction(const Step& step, Draft& draft) {
  Operation& operation = draft.operation;
  if (operation.opcode == Opcode::kParameter) {
    CheckParameterNumber(operation.parameter_number, step.location);
  }
  if (draft.callee_count != 0) TakeCallees(draft);
  if (draft.is_deleted) [[unlikely]] {
    return open_inputs_.resize(open_inputs_.size() - draft.operand_count - draft.predecessor_count);
  }
  const InstructionSpan inputs =
      absl::MakeConstSpan(open_inputs_).last(draft.operand_count + draft.predecessor_count);
  operation.operands = PointerList<Instruction>::Borrow(inputs.first(draft.operand_count));
  Instruction* instruction = Create(draft, inputs.last(draft.predecessor_count));
  open_inputs_.resize(open_inputs_.size() - inputs.size());

  if (draft.name.empty()) open_inputs_.push_back(instruction);
  Define(*instruction, draft.name.empty() ? HashName(instruction->name()) : step.hash);
  if (!draft.is_root) return;
  Computation& computation = *scope_->computation();
  if (computation.root() != nullptr) {
    FailWithNote(computation.root()->location(), "the first one is here", instruction->location(),
                 "a computation has only one ROOT");
  }
  computation.set_root(instruction);
}

void BodyBuilder::TakeCallees(Draft& draft) {
  for (const auto [role, callee] : absl::MakeConstSpan(open_callees_).last(draft.callee_count)) {
    if (role == CalleeRole::kListed) {
      draft.EnsureExtras().listed_callees.push_back(callee);
    } else if (role != CalleeRole::kInUnknownAttribute) {
      draft.single_callees[static_cast<size_t>(role)] = callee;
    } else if (callee != nullptr) {
      draft.EnsureExtras().unknown_callees.push_back(callee);
    }
  }
  open_callees_.resize(open_callees_.size() - draft.callee_count);
}

void BodyBuilder::CheckParameterNumber(int64_t number, Location location) const {
  const Computation& computation = *scope_->computation();
  if (number < 0) FailAt(location, "a parameter's number cannot be negative");
  // All lower numbers must be there too, and a number must not cost more memory than its text.
  constexpr int64_t kShortestParameter = std::ssize("parameter(0)");
  if (number >
      computation.instruction_count() + (end_.offset - location.offset) / kShortestParameter) {
    FailAt(location, "there is a parameter ", number, ", but not all the lower numbers");
  }
  if (number < computation.parameter_count() && computation.parameter(number) != nullptr) {
    FailWithNote(computation.parameter(number)->location(), "the first one is here", location,
                 "parameter ", number, " is declared twice");
  }
}

inline Instruction* BodyBuilder::Create(Draft& draft, InstructionSpan predecessors) {
  const Attributes written = draft.operation.attributes;
  if (draft.is_shorthand_start()) {
    Join(WrapShorthandStart(draft, module_));
  } else {
    CompleteOperation(draft);
  }
  const Opcode opcode = draft.operation.opcode;
  if (nested_names_ && !draft.name.empty()) nested_names_->Register(draft.name, nested_name_arena_);
  Instruction* instruction = scope_->computation()->Add(
      draft.operation, draft.name.empty() ? NameNested(opcode) : draft.name);
  instruction->set_location(draft.location);
  instruction->set_metadata(draft.metadata);
  if (draft.extras != nullptr) ApplyExtras(*draft.extras, *instruction);
  for (Instruction* predecessor : predecessors) instruction->AddControlPredecessor(predecessor);
  if (opcode == Opcode::kGetTupleElement) InheritElementOrigin(*instruction);
  if (IsAsync(opcode)) async_chains_.Add(*instruction, draft, written);
  return instruction;
}

inline void BodyBuilder::Define(const Instruction& instruction, uint32_t hash) {
  if (const Instruction* first = scope_->Add(instruction, hash); first != &instruction) {
    FailWithNote(first->location(), "the first definition is here", instruction.location(),
                 Mention{instruction.name()}, " is defined twice in this computation");
  }
  names_.Take(instruction);
}

std::string_view BodyBuilder::NameNested(Opcode opcode) {
  if (!nested_names_) {
    nested_names_.emplace();
    const auto register_all = [&](const Computation& computation) {
      for (const Instruction* instruction : computation.instructions()) {
        nested_names_->Register(instruction->name(), nested_name_arena_);
      }
    };
    for (const Computation* closed : module_.computations()) register_all(*closed);
    for (size_t i = 0; i < depth_; ++i) register_all(*scopes_[i].computation());
  }
  const std::string_view stem = module_.Save(StrCat(opcode, ".anon"));
  return module_.Save(nested_names_->Register(stem, nested_name_arena_));
}

}  // namespace hlo
