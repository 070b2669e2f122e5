// BodyParser's instructions and operands.

#include <algorithm>

#include "lib/support/spelling.h"
#include "parser/body_parser.h"
#include "parser/literal_parser.h"
#include "parser/retired.h"

namespace hlo {
namespace {

[[noreturn]] void FailOnOpcode(std::string_view word, Location location) {
  FailIfRetired(RetiredKind::kOpcode, word, location);
  std::vector<std::string_view> names;
  for (size_t i = 0; i + 1 < kOpcodeCount; ++i) names.push_back(kOpcodeTable[i].name);
  FailWithNote({}, kAllowUnknownHint, location, "there is no opcode ", Mention{word},
               DidYouMean(word, names));
}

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
  for (Instruction* predecessor : extras.control_predecessors) {
    instruction.AddControlPredecessor(predecessor);
  }
}

}  // namespace

Instruction* BodyParser::ReadInstruction() {
  Draft draft;
  ReadInstructionNameInto(draft);
  draft.operation.shape = shapes_.ReadIfPresent(in_);
  return ReadDefinition(draft);
}

void BodyParser::ReadInstructionNameInto(Draft& draft) {
  draft.location = in_.location();
  const bool is_bare = in_.Peek() != '%';
  draft.name = ReadNewName("an instruction or '}'");
  if (is_bare && draft.name.data()[draft.name.size()] == '=') {
    FailAt(draft.location, Mention{{draft.name.data(), draft.name.size() + 1}},
           " reads as an attribute; put a ',' ",
           "before it if it is one, or a space before the '=' if it names an instruction");
  }
  if (IsReservedName(draft.name)) {
    FailAt(draft.location, "the name ", Mention{draft.name}, " is reserved; ",
           Mention{UnreservedName(draft.name)}, " would do");
  }
  if (!in_.Eat('=')) in_.Expected("'=' after the instruction's name");
}

// From the opcode on.
Instruction* BodyParser::ReadDefinition(Draft& draft) {
  ReadOpcode(draft);
  Operation& operation = draft.operation;
  const size_t first_operand = open_operands_.size();
  in_.Expect('(');
  if (operation.opcode == Opcode::kParameter) {
    ReadParameterNumber(draft);
  } else if (operation.opcode == Opcode::kConstant) {
    ReadConstant(draft);
  } else {
    ReadOperands();
  }
  if (!in_.Eat(')')) in_.Expected(open_operands_.size() > first_operand ? "',' or ')'" : "')'");
  if (!draft.name.empty()) attributes_.ReadInto(draft);

  operation.operands = absl::MakeConstSpan(open_operands_).subspan(first_operand);
  Instruction* instruction = Create(draft);
  open_operands_.resize(first_operand);
  return instruction;
}

void BodyParser::ReadOpcode(Draft& draft) {
  draft.opcode_location = in_.location();
  const std::string_view word =
      in_.ReadWord(draft.operation.shape ? "an opcode" : "a shape or an opcode");
  if (const std::optional<Opcode> opcode = FindOpcode(word)) {
    draft.operation.opcode = *opcode;
  } else if (!MatchAsyncShorthand(word, draft)) {
    if (FindElementType(word)) in_.Expected(StrCat("'[' after the element type ", word));
    if (!in_.allow_unknown()) FailOnOpcode(word, draft.opcode_location);
    if (!draft.operation.shape) {
      FailAt(draft.opcode_location, "the unknown opcode ", Mention{word},
             " needs its result shape");
    }
    draft.EnsureExtras().unknown.opcode = word;
  }
}

void BodyParser::ReadParameterNumber(Draft& draft) {
  const Location location = in_.location();
  const int64_t number = draft.operation.parameter_number = in_.ReadInt();
  const Computation& computation = *scope_->computation();
  if (number < 0) FailAt(location, "a parameter's number cannot be negative");
  // All lower numbers must be there too, and a number must not cost more memory than its text.
  constexpr int64_t kShortestParameter = std::ssize("parameter(0)");
  if (number >
      computation.instruction_count() + (in_.end() - in_.position()) / kShortestParameter) {
    FailAt(location, "there is a parameter ", number, ", but not all the lower numbers");
  }
  if (number < computation.parameter_count() && computation.parameter(number) != nullptr) {
    FailWithNote(computation.parameter(number)->location(), "the first one is here", location,
                 "parameter ", number, " is declared twice");
  }
}

void BodyParser::ReadConstant(Draft& draft) {
  Operation& operation = draft.operation;
  if (!operation.shape) {
    FailAt(draft.opcode_location, "constant needs its result shape, written before the opcode");
  }
  operation.literal = module_.Save(ReadLiteral(in_, operation.shape));
  operation.shape = operation.literal->shape();
}

void BodyParser::ReadOperands() {
  do {
    // XLA skips empty places.
    if (in_.Peek() != ',' && in_.Peek() != ')') {
      Instruction* operand = ReadOperand();
      open_operands_.push_back(operand);
    }
  } while (in_.Eat(','));
}

// The commonest form first: the name of an earlier instruction.
inline Instruction* BodyParser::ReadOperand() {
  const char* const start = in_.position();
  Instruction* operand = in_.Peek() == '%' ? scope_->Find(in_.ReadName("an operand")) : nullptr;
  if (operand != nullptr) return operand;
  in_.set_position(start);
  return ReadOperandInFull();
}

Instruction* BodyParser::ReadOperandInFull() {
  const Location location = in_.location();
  const Shape shape = shapes_.ReadIfPresent(in_);
  const bool takes_new = held_back_ && depth_ == 1 && shape;
  if (takes_new && (in_.Peek() == ',' || in_.Peek() == ')')) {
    return AddNewOperand({}, shape, location);
  }

  const bool is_bare = in_.Peek() != '%';
  const char* const start = in_.position();
  const std::string_view name = in_.ReadName("an operand");
  if (is_bare && in_.Peek() == '(') {
    const Scanner::Nested nested(in_);
    in_.set_position(start);
    Draft draft = {.location = location, .operation = {.shape = shape}};
    return ReadDefinition(draft);
  }
  Instruction* operand = scope_->Find(name);
  if (operand == nullptr) {
    if (takes_new) return AddNewOperand(name, shape, location);
    in_.set_position(start);
    return ReadInstructionName();  // For its message.
  }
  if (shape && !Compatible(shape, operand->shape())) {
    FailWithNote(operand->location(), "it is defined here", location, "the operand ", Mention{name},
                 " is written as ", WithoutLayout{shape}, ", but it is ",
                 WithoutLayout{operand->shape()});
  }
  return operand;
}

Instruction* BodyParser::AddNewOperand(std::string_view name, Shape shape, Location location) {
  const int64_t number = scope_->computation()->parameter_count();
  if (name.empty()) name = module_.Save(StrCat('_', number));
  if (IsReservedName(name)) name = module_.Save(UnreservedName(name));
  Instruction* parameter = scope_->computation()->Add(
      {.opcode = Opcode::kParameter, .shape = shape, .parameter_number = number}, name);
  parameter->set_location(location);
  Define(*parameter);
  return parameter;
}

Instruction* BodyParser::Create(Draft& draft) {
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
  if (opcode == Opcode::kGetTupleElement) InheritElementOrigin(*instruction);
  if (IsAsync(opcode)) async_chains_.Add(*instruction, draft, written);
  Define(*instruction);
  return instruction;
}

void BodyParser::Define(const Instruction& instruction) {
  if (const Instruction* first = scope_->Add(instruction); first != &instruction) {
    FailWithNote(first->location(), "the first definition is here", instruction.location(),
                 Mention{instruction.name()}, " is defined twice in this computation");
  }
}

std::string_view BodyParser::NameNested(Opcode opcode) {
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
