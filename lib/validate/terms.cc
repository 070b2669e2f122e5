#include "lib/validate/terms.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "lib/validate/stand_ins.h"

namespace hlo::validate {

bool Term::IsStandIn() const {
  return kind == Kind::kExchange || kind == Kind::kLoop ||
         (kind == Kind::kOperation && NeedsStandIn(*instruction));
}

TermId TermGraph::WithOperands(TermId id, TermList operands) {
  if (operands == terms_[id].operands) return id;
  Term term = terms_[id];
  term.operands = std::move(operands);
  return Intern(std::move(term));
}

void TermGraph::Merge(TermId a, TermId b) {
  a = Canonical(a);
  b = Canonical(b);
  if (a != b) merged_[std::max(a, b)] = std::min(a, b);
}

TermId TermGraph::Canonical(TermId id) const {
  for (auto next = merged_.find(id); next != merged_.end(); next = merged_.find(id))
    id = next->second;
  return id;
}

TermId TermGraph::Intern(Term term) {
  if (term.label == 0) term.label = LabelOf(term);
  TermList key = term.operands;
  if (term.kind == Term::Kind::kOperation && IsCommutative(term.instruction->opcode())) {
    absl::c_sort(key);
  }
  const auto [it, is_new] = ids_.try_emplace({term.label, std::move(key)}, size());
  if (!is_new) return it->second;
  const auto is_sized = [&](TermId operand) { return terms_[operand].has_run_time_size; };
  term.has_run_time_size =
      term.shape.is_dynamic() ||
      (!term.shape.is_scalar() && absl::c_any_of(term.value_operands(), is_sized));
  const auto is_closed = [&](TermId operand) { return terms_[operand].reads_no_input; };
  term.reads_no_input =
      term.kind != Term::Kind::kInput && absl::c_all_of(term.value_operands(), is_closed);
  terms_.push_back(std::move(term));
  return it->second;
}

uint32_t TermGraph::LabelOf(const Term& term) {
  const Instruction& instruction = *term.instruction;
  Words words;
  words.Add(static_cast<uint64_t>(term.kind));
  words.AddHandle(term.shape.Plain());
  if (term.kind == Term::Kind::kExchange) {
    words.Add(signatures_.Of(instruction));
    // In an all-to-all, these say which device each element goes to.
    if (instruction.Is(Opcode::kAllToAll)) words.Add(term.index);
    for (const int64_t d : instruction.Get(attr::kDimensions)) words.Add(d);
    return numbering_.Of(words);
  }
  words.Add(term.index);
  if (term.kind != Term::Kind::kOperation) return numbering_.Of(words);
  words.Add(static_cast<uint64_t>(instruction.opcode()));
  if (NeedsStandIn(instruction)) {
    words.Add(signatures_.Of(instruction));
  } else if (instruction.Is(Opcode::kConstant)) {
    const auto [known, is_new] = literals_.try_emplace(&instruction.literal());
    if (is_new) known->second = numbering_.Of(instruction.literal());
    words.Add(known->second);
  } else {
    words.AddHandle(instruction.attributes());
    if (instruction.Is(Opcode::kCustomCall)) words.Add(signatures_.Of(instruction));
  }
  if (instruction.Is(Opcode::kBitcast)) {
    words.AddHandle(instruction.shape());
    words.AddHandle(instruction.operand(0)->shape());
  }
  return numbering_.Of(words);
}

}  // namespace hlo::validate
