#include "lib/ir/side_effects.h"

#include <algorithm>

namespace hlo {

SideEffects::Answer& SideEffects::AnswerFor(const Computation& computation) {
  if (computation.id() >= answers_.size()) answers_.resize(computation.module().id_bound());
  return answers_[computation.id()];
}

bool SideEffects::Has(const Instruction& instruction) {
  if (instruction.HasOwnSideEffect()) return true;
  if (IsAsync(instruction.opcode())) {
    const Instruction* start = instruction.AsyncStart();
    return start != nullptr && Has(*start->callee());
  }
  const ComputationSpan callees = instruction.callees();
  return std::any_of(callees.begin(), callees.end(),
                     [this](const Computation* callee) { return Has(*callee); });
}

bool SideEffects::Has(const Computation& computation) {
  if (!computation.is_in_module()) {
    const LiveRange<Instruction> all = computation.instructions();
    return std::any_of(all.begin(), all.end(), [this](const Instruction* i) { return Has(*i); });
  }

  // A computation with callees that have no answer yet is looked at again once they have one.
  absl::InlinedVector<const Computation*, 8> pending = {&computation};
  while (!pending.empty()) {
    const Computation* top = pending.back();
    const size_t depth = pending.size();
    if (AnswerFor(*top) == Answer::kUnknown) {
      bool found = false;
      for (const Instruction* instruction : top->instructions()) {
        found |= instruction->HasOwnSideEffect();
        for (const Computation* callee : instruction->callees()) {
          if (!callee->is_in_module()) continue;
          found |= AnswerFor(*callee) == Answer::kYes;
          if (AnswerFor(*callee) == Answer::kUnknown) pending.push_back(callee);
        }
        if (found) break;
      }
      if (!found && pending.size() > depth) continue;
      AnswerFor(*top) = found ? Answer::kYes : Answer::kNo;
    }
    pending.resize(depth - 1);
  }
  return AnswerFor(computation) == Answer::kYes;
}

}  // namespace hlo
