// Numbers computations by their value and by their structure.

#include "lib/analysis/equivalence.h"

#include "lib/ir/walk.h"

namespace hlo {
namespace {

bool IsEssentialConstant(const Literal& literal) {
  if (!literal.shape().is_array() || !literal.is_known()) return false;
  return IsInteger(literal.shape().element_type()) || literal.IsAll(0) || literal.IsAll(1);
}

}  // namespace

bool IsFunctionOfOperands(const Instruction& instruction) {
  return !instruction.Is(Opcode::kAfterAll) && !instruction.Is(Opcode::kAddDependency) &&
         !instruction.HasOwnSideEffect();
}

uint32_t ValueClasses::Of(const Computation& computation) {
  entries_.resize(computation.module().id_bound());
  pending_.assign(1, &computation);
  while (!pending_.empty()) {
    const Computation& next = *pending_.back();
    if (IsKnown(next)) {
      pending_.pop_back();
      continue;
    }
    for (const Instruction* instruction : next.instructions()) {
      for (const Computation* callee : instruction->callees()) {
        if (!IsKnown(*callee)) pending_.push_back(callee);
      }
    }
    if (pending_.back() == &next) Classify(next);
  }
  return entries_[computation.id()].number;
}

bool ValueClasses::IsKnown(const Computation& computation) const {
  return entries_[computation.id()].parameter_count == computation.parameter_count();
}

void ValueClasses::Classify(const Computation& computation) {
  values_.resize(computation.id_bound());
  for (const Instruction* instruction : PostOrder(computation)) {
    values_[instruction->id()] = NumberOf(*instruction);
  }
  words_.Clear();
  words_.Add(numbering_.Of(computation.execution_thread()));
  words_.Add(computation.parameter_count());
  words_.Add(values_[computation.root()->id()]);
  entries_[computation.id()] = {numbering_.Of(words_), computation.parameter_count()};
}

uint32_t ValueClasses::NumberOf(const Instruction& instruction) {
  if (!IsFunctionOfOperands(instruction)) return numbering_.Unique();
  words_.Clear();
  numbering_.Describe(instruction, words_);
  words_.AddHandle(instruction.shape());
  if (instruction.Is(Opcode::kConstant)) words_.Add(numbering_.Of(instruction.literal()));
  for (const Instruction* operand : instruction.operands()) words_.Add(values_[operand->id()]);
  for (const Computation* callee : instruction.callees()) words_.Add(entries_[callee->id()].number);
  return numbering_.Of(words_);
}

Structure StructureClasses::Of(const Computation& computation,
                               absl::FunctionRef<uint32_t(const Computation&)> callee_class) {
  outline_.Clear();
  details_.Clear();
  positions_.resize(computation.id_bound());
  uint32_t position = 0;
  for (const Instruction* instruction : PostOrder(computation)) {
    positions_[instruction->id()] = position++;
    AddToOutline(*instruction);

    const InstructionSpan predecessors = instruction->control_predecessors();
    details_.Add(predecessors.size() << 32 | instruction->callees().size());
    for (const Instruction* predecessor : predecessors) details_.Add(positions_[predecessor->id()]);
    for (const Computation* callee : instruction->callees()) details_.Add(callee_class(*callee));
    if (instruction->Is(Opcode::kConstant)) details_.Add(numbering_.Of(instruction->literal()));
  }
  outline_.Add(positions_[computation.root()->id()]);
  outline_.Add(numbering_.Of(computation.execution_thread()));

  const uint32_t outline = numbering_.Of(outline_);
  details_.Add(outline);
  return {outline, numbering_.Of(details_)};
}

void StructureClasses::AddToOutline(const Instruction& instruction) {
  numbering_.Describe(instruction, outline_);
  outline_.AddHandle(instruction.shape());
  const Annotations& annotations = instruction.annotations();
  outline_.AddHandle(annotations.sharding ? WithoutMetadata(annotations.sharding)
                                          : annotations.sharding);
  outline_.AddHandle(annotations.frontend_attributes);
  outline_.AddHandle(annotations.origin);
  for (const Instruction* operand : instruction.operands()) outline_.Add(positions_[operand->id()]);
  if (instruction.Is(Opcode::kConstant)) {
    const Literal& literal = instruction.literal();
    outline_.Add(IsEssentialConstant(literal) ? numbering_.Of(literal) : 0);
  }
}

}  // namespace hlo
