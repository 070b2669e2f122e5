// The instructions that share a set of callees, so that those callees can be edited once for all.

#pragma once

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/rewrite/editor.h"
#include "passes/pass.h"

namespace hlo {

// Instructions of one opcode that have the same callees. A rule may edit a callee if what it relies
// on holds for every member, and once it owns that callee.
class CallGroup {
 public:
  CallGroup(std::vector<Instruction*> members, Editor& editor);

  InstructionSpan members() const { return members_; }
  ComputationSpan callees() const { return callees_; }
  Computation& callee(int64_t slot) const { return *callees_[slot]; }
  Editor& editor() const { return *editor_; }
  SideEffects& effects() const { return editor_->effects(); }

  // Makes the members the only callers of a callee, by giving them a copy if need be. So pointers
  // into the callee do not last. Fails, having changed nothing, if the copy would be large.
  bool Own(int64_t slot);
  bool OwnAll();

  // Has `value` pruned when the rule is over, if it is dead by then. Pruning at once could remove a
  // member from under the rule.
  void Discard(Instruction* value) { discarded_.push_back(value); }

  // Marks the elements of a tuple operand that have to stay even if nothing reads them: through
  // them, the side effects or control successors of a member wait for other side effects.
  std::vector<bool> FindOrderingElements(int64_t operand) const;

  // Forgets the members that have been removed. Without any, the callees may be gone too.
  bool HasMembersLeft();

  // Runs `rule` if there is still a member. Both return whether it changed anything.
  bool Apply(bool (*rule)(CallGroup& group));
  // The same for each member that is still there.
  bool ApplyToEach(bool (*rule)(Instruction& member, CallGroup& group));

 private:
  void PruneDiscarded();
  bool IsOwned(int64_t slot) const;
  bool CanOwn(int64_t slot) const;

  std::vector<Instruction*> members_;
  std::vector<Computation*> callees_;
  std::vector<Instruction*> discarded_;
  Editor* editor_;
};

// A pass that visits the groups of instructions with `opcode`.
// Outer ones come first, since constants and unread results tell on what they hold. After a change
// a second sweep goes outwards, as unused operands do, so a nest of any depth takes a single run.
//
// Left out are instructions that are opaque or pinned, carry buffers or open transfers, or stand in
// an async wrapper; and by default all of a module that a backend has worked on, whose copies fit
// the loops and branches as they are.
enum class AfterBackend : uint8_t { kLeave, kVisit };
PassResult ForEachCallGroup(Module& module, const PassContext& context, Opcode opcode,
                            absl::FunctionRef<void(CallGroup&)> visit,
                            AfterBackend after_backend = AfterBackend::kLeave);

// Whether an instruction has to stay even if its value is not needed.
bool MustStay(const Instruction& instruction, SideEffects& effects);

// Inlines `call`, unless that would duplicate a large callee. A callee that this leaves uncalled is
// removed.
void InlineIfWorthwhile(Instruction& call, Editor& editor);

// Whether a callee is so small that a copy for one more caller costs less than a rule gains.
bool IsCheapToCopy(const Computation& callee);

}  // namespace hlo
