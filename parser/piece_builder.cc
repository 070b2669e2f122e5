// BodyBuilder's pieces: what one puts off, and how the module's builder catches up on it.

#include <algorithm>
#include <utility>

#include "parser/body_builder.h"
#include "parser/scanner.h"

namespace hlo {
namespace {

[[noreturn]] void GiveUpOnPieces() { throw SyntaxError(); }

}  // namespace

void BodyBuilder::StartPiece() {
  loose_ends_ = std::make_unique<LooseEnds>();
  Open(NewComputation("_", {}));
}

// For the forms that XLA reads but never prints.
void BodyBuilder::RequireWholeText() const {
  if (loose_ends_ != nullptr) GiveUpOnPieces();
}

void BodyBuilder::Postpone(Step::Kind kind, const Written& written, CalleeRole role) {
  loose_ends_->steps.push_back({written, scope_->computation()->id_bound(), kind, role});
  has_postponed_input_ = kind < Step::Kind::kInstruction;
}

bool BodyBuilder::MustWait(const Draft& draft) const {
  const Operation& operation = draft.operation;
  if (has_postponed_input_ || draft.wrapped_opcode || IsAsync(operation.opcode)) return true;
  // It inherits from an operand of the tuple, which may be missing or unfinished.
  return operation.opcode == Opcode::kGetTupleElement && draft.operand_count == 1 &&
         operation.operands[0]->Is(Opcode::kTuple);
}

Instruction* BodyBuilder::CreateUnfinished(Draft& draft) {
  if (!draft.operation.shape) GiveUpOnPieces();
  if (draft.is_shorthand_start()) draft.operation.opcode = Opcode::kAsyncStart;
  Postpone(Step::Kind::kInstruction, {});
  Instruction* instruction = Create(draft);
  AddControlEdges(*instruction, draft);
  loose_ends_->unfinished.push_back(
      {instruction, draft.extras != nullptr ? draft.extras->async_attributes : Attributes(),
       draft.written_fields, draft.written_common, draft.wrapped_opcode});
  return instruction;
}

void BodyBuilder::Append(BodyBuilder& piece, std::unique_ptr<Module> its_module) {
  assembler_.Absorb(std::move(its_module), piece.assembler_);
  const LooseEnds& ends = *piece.loose_ends_;
  const Scope& first_body = ends.first_body ? *ends.first_body : *piece.scope_;
  const Computation& rest = *first_body.computation();
  if (!assembler_.has_unique_names()) {
    for (const Instruction* instruction : rest.instructions()) {
      if (FindInstruction(instruction->name()) != nullptr) GiveUpOnPieces();
    }
  }
  appended_scopes_.push_back(&first_body);
  internal::Assembler::MakeRoom(*scope_->computation(), rest.id_bound());
  if (rest.root() != nullptr) SetRoot(*rest.root());

  const size_t earlier_elements = elements_.size();
  auto unfinished = ends.unfinished.begin();
  auto opened = ends.opened.begin();
  uint32_t moved = 0;
  const auto move_in = [&](uint32_t count) {
    if (opened == ends.opened.begin()) MoveIn(rest, std::exchange(moved, count), count);
  };
  for (const Step& step : ends.steps) {
    if (step.kind != Step::Kind::kOpen) move_in(step.instruction_count);
    switch (step.kind) {
      case Step::Kind::kOperand:
        AddOperand(step.written);
        break;
      case Step::Kind::kElement:
        TakeElement(step.written);
        break;
      case Step::Kind::kPredecessor:
        AddPredecessor(step.written.name);
        break;
      case Step::Kind::kCallee:
        AddCallee(step.role, step.written.name);
        break;
      case Step::Kind::kInstruction:
        move_in(step.instruction_count + 1);
        FinishInstruction(*unfinished++);
        break;
      case Step::Kind::kOpen:
        assembler_.Adopt(*opened->computation);
        OpenNamed(opened->heading, opened->computation);
        ++opened;
        break;
      case Step::Kind::kClose:
        CloseNamed(step.written.name);
    }
  }
  move_in(rest.id_bound());
  if (ends.first_body && piece.is_open()) appended_scopes_.push_back(piece.scope_);

  const auto middle =
      elements_.insert(elements_.end(), piece.elements_.begin(), piece.elements_.end());
  std::ranges::inplace_merge(elements_.begin() + earlier_elements, middle, elements_.end(), {},
                             [](const auto& element) { return element.first->location().offset; });
}

void BodyBuilder::MoveIn(const Computation& body, uint32_t begin, uint32_t end) {
  constexpr uint32_t kLookAhead = 16;  // Another core has written them.
  for (uint32_t id = begin; id < end; ++id) {
    if (id + kLookAhead < body.id_bound()) {
      const auto* ahead = reinterpret_cast<const char*>(body.instruction(id + kLookAhead));
      __builtin_prefetch(ahead, 1);
      __builtin_prefetch(ahead + sizeof(Instruction) - 1, 1);
    }
    Instruction& instruction = *body.instruction(id);
    if (instruction.Is(Opcode::kParameter)) {
      CheckParameterNumber(instruction.parameter_number(), instruction.location());
    }
    internal::Assembler::Move(instruction, *scope_->computation());
  }
}

// The stacks hold just what it lacks.
void BodyBuilder::FinishInstruction(const LooseEnds::Unfinished& unfinished) {
  Instruction& instruction = *unfinished.instruction;
  const size_t missing = std::ranges::count(instruction.operands(), nullptr);
  internal::Assembler::SupplyOperands(instruction, {open_inputs_.data(), missing});

  Draft draft(instruction.location());
  draft.opcode_location = draft.location;
  draft.operation = instruction.operation();
  draft.wrapped_opcode = unfinished.wrapped_opcode;
  draft.written_fields = unfinished.written_fields;
  draft.written_common = unfinished.written_common;
  draft.predecessor_count = open_inputs_.size() - missing;
  draft.callee_count = open_callees_.size();
  if (draft.wrapped_opcode && instruction.Is(Opcode::kAsyncStart)) {
    draft.operation.opcode = *draft.wrapped_opcode;
    draft.EnsureExtras().async_attributes = unfinished.async_attributes;
  }
  const Attributes written = instruction.attributes();
  Complete(draft);
  // Its users in the piece have counted on the shape.
  if (draft.operation.shape != instruction.shape() ||
      draft.operation.operands.size() != instruction.operands().size()) {
    GiveUpOnPieces();
  }
  instruction.set_attributes(draft.operation.attributes);
  internal::Assembler::SupplyCallees(instruction, draft.operation.callees);
  Connect(instruction, draft, written);
  open_inputs_.clear();
}

}  // namespace hlo
