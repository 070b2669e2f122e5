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
[[gnu::noinline]] void InheritElementOrigin(Instruction& element) {
  const Instruction& tuple = *element.operand(0);
  if (!tuple.Is(Opcode::kTuple) || element.annotations().origin) return;
  const int64_t index = element.Get(attr::kIndex);
  if (index < 0 || index >= tuple.operand_count()) return;
  if (const Interned<Origin> origin = tuple.operand(index)->annotations().origin) {
    element.mutable_annotations().origin = origin;
  }
}

[[gnu::noinline]] void ApplyExtras(Draft::Extras& extras, Instruction& instruction) {
  Annotations& annotations = extras.annotations;
  annotations.sharding = SpreadOverLeaves(annotations.sharding, instruction.shape());
  if (!extras.unknown.opcode.empty() || !extras.unknown.attributes.empty()) {
    annotations.unknown = Interned(std::move(extras.unknown));
  }
  instruction.set_annotations(annotations);
}

void CheckWrittenShape(const Written& operand, const Instruction& found) {
  if (!operand.shape || Compatible(operand.shape, found.shape())) return;
  FailWithNote(found.location(), "it is defined here", operand.location, "the operand ",
               Mention{operand.name}, " is written as ", WithoutLayout{operand.shape},
               ", but it is ", WithoutLayout{found.shape()});
}

}  // namespace

Instruction* BodyBuilder::FindInstruction(std::string_view name) const {
  const uint32_t hash = HashName(name);
  if (Instruction* found = scope_->Find(name, hash)) return found;
  for (const Scope* scope : appended_scopes_) {
    // One that has yet to be moved here is further down in the text.
    Instruction* found = scope->Find(name, hash);
    if (found != nullptr && found->parent() == scope_->computation()) return found;
  }
  return nullptr;
}

// For a name that the scope lacks. In a piece, null stands for one from before it.
Instruction* BodyBuilder::ResolveDistant(const Written& operand) {
  if (loose_ends_ != nullptr && !loose_ends_->first_body) {
    Postpone(Step::Kind::kOperand, operand);
    return nullptr;
  }
  std::vector<std::string_view> defined;
  for (const Instruction* other : scope_->computation()->instructions()) {
    defined.push_back(other->name());
  }
  FailOnUndefined(operand.name, "instruction", defined);
}

void BodyBuilder::AddOperand(const Written& operand) {
  Instruction* found = FindInstruction(operand.name);
  if (found != nullptr) CheckWrittenShape(operand, *found);
  open_inputs_.push_back(found != nullptr ? found : ResolveDistant(operand));
}

void BodyBuilder::AddOperandOrParameter(const Written& operand) {
  if (FindInstruction(operand.name) != nullptr) return AddOperand(operand);
  Computation& computation = *scope_->computation();
  const int64_t number = computation.parameter_count();
  std::string_view name = operand.name.empty() ? module_.Save(StrCat('_', number)) : operand.name;
  if (IsReservedName(name)) name = module_.Save(UnreservedName(name));
  Instruction* parameter = computation.Add(
      {.opcode = Opcode::kParameter, .shape = operand.shape, .parameter_number = number}, name);
  parameter->set_location(operand.location);
  Define(*parameter, HashName(name));
  open_inputs_.push_back(parameter);
}

// The path is the name of the new instruction until Finish, and no written name has a `#`.
void BodyBuilder::TakeElement(const Written& element) {
  if (open_inputs_.back() == nullptr) return Postpone(Step::Kind::kElement, element);
  Instruction& tuple = *open_inputs_.back();
  const std::string_view path = element.name;
  Instruction* found = FindInstruction(path);
  if (found == nullptr) {
    const size_t mark = path.rfind('#');
    int64_t index = 0;
    std::from_chars(path.data() + mark + 1, path.data() + path.size(), index);
    const Shape shape = tuple.shape();
    if (!shape.is_tuple() || index < 0 || index >= shape.tuple_size()) {
      FailWithNote(tuple.location(), "it is defined here", element.location,
                   Mention{path.substr(0, mark)}, " has no element ", index, ", since it is ",
                   shape.is_tuple() ? StrCat("a tuple of ", shape.tuple_size())
                                    : ToString(WithoutLayout{shape}));
    }
    auto [known, is_new] = index_attributes_.try_emplace(index);
    if (is_new) known->second = Attributes().With(attr::kIndex, index);
    found = scope_->computation()->Add(
        {Opcode::kGetTupleElement, shape.element(index), {&tuple}, known->second}, path);
    found->set_location(element.location);
    Define(*found, HashName(path));
    elements_.emplace_back(found, path);
  }
  CheckWrittenShape(element, *found);
  open_inputs_.back() = found;
}

// Only at the end is it known which names the text itself uses.
void BodyBuilder::NameElements() {
  std::string name;
  for (const auto& [element, path] : elements_) {
    name = path;
    std::replace(name.begin(), name.end(), '#', '_');
    if (IsReservedName(name)) name = UnreservedName(name);
    element->set_name(module_.UniqueName(module_.Save(name)));
  }
}

void BodyBuilder::AddPredecessor(std::string_view name) {
  // All of them wait, so that the lists at both ends of the edges keep their order.
  if (loose_ends_ != nullptr && !loose_ends_->first_body) {
    Postpone(Step::Kind::kPredecessor, {name});
    return open_inputs_.push_back(nullptr);
  }
  AddOperand(Written{name});
}

void BodyBuilder::AddInstruction(Draft& draft, Location inside) {
  Operation& operation = draft.operation;
  if (operation.opcode == Opcode::kParameter) {
    CheckParameterNumber(operation.parameter_number, inside);
  }
  const size_t first_input = open_inputs_.size() - draft.operand_count - draft.predecessor_count;
  if (draft.is_deleted) [[unlikely]] {
    RequireWholeText();
    TakeCallees(draft);
    return open_inputs_.resize(first_input);
  }
  operation.operands =
      PointerList<Instruction>::Borrow({open_inputs_.data() + first_input, draft.operand_count});
  Instruction* instruction = nullptr;
  if (loose_ends_ != nullptr && MustWait(draft)) {
    instruction = CreateUnfinished(draft);
  } else {
    const Attributes written = operation.attributes;
    Complete(draft);
    instruction = Create(draft);
    Connect(*instruction, draft, written);
  }
  open_inputs_.resize(first_input);

  if (draft.name.empty()) open_inputs_.push_back(instruction);
  Define(*instruction, draft.name.empty() ? HashName(instruction->name()) : draft.name_hash);
  if (draft.is_root) SetRoot(*instruction);
}

void BodyBuilder::SetRoot(Instruction& root) {
  Computation& computation = *scope_->computation();
  if (computation.root() != nullptr) {
    FailWithNote(computation.root()->location(), "the first one is here", root.location(),
                 "a computation has only one ROOT");
  }
  computation.set_root(&root);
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

void BodyBuilder::Complete(Draft& draft) {
  if (draft.callee_count != 0) TakeCallees(draft);
  if (!draft.is_shorthand_start()) return CompleteOperation(draft);
  assembler_.StopTakingNames();
  Join(WrapShorthandStart(draft, module_));
}

Instruction* BodyBuilder::Create(Draft& draft) {
  if (nested_names_ && !draft.name.empty()) nested_names_->Register(draft.name, nested_name_arena_);
  Instruction* instruction = scope_->computation()->Add(
      draft.operation, draft.name.empty() ? NameNested(draft.operation.opcode) : draft.name);
  instruction->set_location(draft.location);
  if (draft.metadata != nullptr) instruction->set_metadata(draft.metadata);
  if (draft.extras != nullptr) ApplyExtras(*draft.extras, *instruction);
  return instruction;
}

void BodyBuilder::AddControlEdges(Instruction& instruction, const Draft& draft) {
  for (Instruction* predecessor : absl::MakeConstSpan(open_inputs_).last(draft.predecessor_count)) {
    if (predecessor != nullptr) instruction.AddControlPredecessor(predecessor);
  }
}

// `written` has its attributes before any was dropped.
void BodyBuilder::Connect(Instruction& instruction, const Draft& draft, const Attributes& written) {
  AddControlEdges(instruction, draft);
  if (instruction.Is(Opcode::kGetTupleElement)) InheritElementOrigin(instruction);
  if (IsAsync(instruction.opcode())) async_chains_.Add(instruction, draft, written);
}

void BodyBuilder::Define(const Instruction& instruction, uint32_t hash) {
  if (const Instruction* first = scope_->Add(instruction, hash); first != &instruction) {
    FailWithNote(first->location(), "the first definition is here", instruction.location(),
                 Mention{instruction.name()}, " is defined twice in this computation");
  }
  assembler_.TakeName(instruction);
}

std::string_view BodyBuilder::NameNested(Opcode opcode) {
  RequireWholeText();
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
