#include "passes/simplify/algsimp/census.h"

namespace hlo::algsimp {

void Census::Begin(const Computation& computation) {
  entries_.Clear();
  entries_.Fit(computation);
}

void Census::ForEachFreed(const Instruction& root,
                          absl::FunctionRef<bool(const Instruction&)> visit) {
  dying_.assign(1, &root);
  for (size_t next = 0; next < dying_.size(); ++next) {
    const Instruction* user = dying_[next];
    if (!visit(*user)) return;
    for (const Instruction* operand : user->operands()) {
      Entry& entry = entries_[*operand];
      if (entry.last_lost_user == user) continue;
      entry.last_lost_user = user;
      if (++entry.lost_users < operand->user_count() || entry.kept) continue;
      if (operand->Is(Opcode::kParameter) || operand->is_root() || operand->has_control_edges() ||
          operand->HasOwnSideEffect()) {
        continue;
      }
      dying_.push_back(operand);
    }
  }
}

}  // namespace hlo::algsimp
