// Groups instructions by their callees, and copies a callee that others call too.

#include "passes/control_flow/call_group.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "lib/analysis/conventions.h"
#include "lib/ir/walk.h"
#include "lib/rewrite/clone.h"
#include "lib/rewrite/growth.h"
#include "lib/rewrite/inline.h"

namespace hlo {
namespace {

// Copies that come out equal are shared again by computation-deduplicator. The limit bounds the
// growth when they do not.
constexpr int64_t kMaxInstructionsToUnshare = 128;
constexpr int64_t kMaxInstructionsToDuplicate = 24;

// Bounds each search for a side effect, so that wide states stay linear.
constexpr size_t kMaxSearchedForEffects = 256;

bool IsSmall(const Computation& callee, int64_t max_instructions) {
  // A copy would give a manual body in it a second call.
  const auto is_pinned_call = [](const Instruction* i) {
    return !i->callees().empty() && IsPinned(*i);
  };
  return callee.instruction_count() <= max_instructions &&
         std::ranges::none_of(callee.instructions(), is_pinned_call) &&
         MayRepeatData(DataBytes(callee), std::ssize(callee.call_sites()));
}

// Whether a side effect may have to happen before `value` is there. The parameter of a loop's body
// or a branch does not count: all that happens there waits for the whole operand anyway.
bool MayFollowEffect(const Instruction& value, SideEffects& effects) {
  const auto is_call = [](CallSite site) { return site.instruction->Is(Opcode::kCall); };
  absl::flat_hash_set<const Instruction*> seen = {&value};
  std::vector<const Instruction*> pending = {&value};
  size_t edges = 0;
  while (!pending.empty()) {
    const Instruction& next = *pending.back();
    pending.pop_back();
    const bool is_argument =
        next.Is(Opcode::kParameter) && std::ranges::any_of(next.parent()->call_sites(), is_call);
    if (is_argument || effects.Has(next)) return true;
    for (const InstructionSpan inputs : {next.operands(), next.control_predecessors()}) {
      if ((edges += inputs.size()) > kMaxSearchedForEffects) return true;
      for (const Instruction* input : inputs) {
        if (seen.insert(input).second) pending.push_back(input);
      }
    }
  }
  return false;
}

// Whether `value` is a tuple that hands on a `send` or a `recv`, which has to keep that user.
bool CarriesOpenTransfer(const Instruction* value) {
  const auto is_open = [](const Instruction* i) { return OpensAsyncChain(*i); };
  return value->Is(Opcode::kTuple) && std::ranges::any_of(value->operands(), is_open);
}

bool MayJoinGroup(const Instruction& instruction, const Editor& editor) {
  const auto is_free = [](const Instruction* value) {
    return !value->shape().holds_buffer() && !CarriesOpenTransfer(value);
  };
  const auto is_editable = [&](const Computation* callee) {
    return editor.IsOnChosenThread(*callee) && is_free(callee->root());
  };
  return !instruction.is_opaque() && !IsPinned(instruction) &&
         editor.Includes(*instruction.parent()) &&
         std::ranges::all_of(instruction.callees(), is_editable) &&
         std::ranges::all_of(instruction.operands(), is_free);
}

// Those whose first callee is `callee`: by their other callees, then in module order.
std::vector<Instruction*> SortedCallers(const Computation& callee, Opcode opcode,
                                        const Editor& editor) {
  std::vector<Instruction*> callers;
  for (const auto [caller, slot] : callee.call_sites()) {
    if (slot != 0 || !caller->Is(opcode)) continue;
    if (MayJoinGroup(*caller, editor)) callers.push_back(caller);
  }
  std::ranges::sort(callers, [](const Instruction* a, const Instruction* b) {
    if (a->callees() != b->callees()) {
      return std::ranges::lexicographical_compare(a->callees(), b->callees(), {}, &Computation::id,
                                                  &Computation::id);
    }
    return std::pair(a->parent()->id(), a->id()) < std::pair(b->parent()->id(), b->id());
  });
  return callers;
}

std::vector<CallGroup> GroupByCallees(InstructionSpan sorted, Editor& editor) {
  std::vector<CallGroup> groups;
  for (auto first = sorted.begin(); first != sorted.end();) {
    const auto differs = [&](const Instruction* i) { return i->callees() != (*first)->callees(); };
    const auto last = std::find_if(first, sorted.end(), differs);
    groups.emplace_back(std::vector<Instruction*>(first, last), editor);
    first = last;
  }
  return groups;
}

}  // namespace

CallGroup::CallGroup(std::vector<Instruction*> members, Editor& editor)
    : members_(std::move(members)),
      callees_(members_.front()->callees().begin(), members_.front()->callees().end()),
      editor_(&editor) {}

bool CallGroup::IsOwned(int64_t slot) const {
  return callee(slot).call_sites().size() == members_.size() && !callee(slot).is_entry();
}

bool CallGroup::CanOwn(int64_t slot) const {
  return IsOwned(slot) || IsSmall(callee(slot), kMaxInstructionsToUnshare);
}

bool CallGroup::Own(int64_t slot) {
  if (IsOwned(slot)) return true;
  if (!CanOwn(slot)) return false;
  callees_[slot] = CloneComputation(callee(slot));
  for (Instruction* member : members_)
    editor_->SetCallee({member, static_cast<uint32_t>(slot)}, *callees_[slot]);
  return true;
}

bool CallGroup::OwnAll() {
  for (size_t slot = 0; slot < callees_.size(); ++slot) {
    if (!CanOwn(slot)) return false;
  }
  for (size_t slot = 0; slot < callees_.size(); ++slot) Own(slot);
  return true;
}

std::vector<bool> CallGroup::FindOrderingElements(int64_t operand) const {
  std::vector<bool> ordering(members_.front()->operand(operand)->shape().tuple_size());
  for (const Instruction* member : members_) {
    if (!effects().Has(*member) && member->control_successors().empty()) continue;
    const Instruction& tuple = *member->operand(operand);
    const bool is_by_element = tuple.Is(Opcode::kTuple);
    for (int64_t i = 0; i < std::ssize(ordering); ++i) {
      ordering[i] =
          ordering[i] || MayFollowEffect(is_by_element ? *tuple.operand(i) : tuple, effects());
    }
  }
  return ordering;
}

bool CallGroup::HasMembersLeft() {
  std::erase_if(members_, [](const Instruction* member) { return member->is_removed(); });
  return !members_.empty();
}

bool CallGroup::Apply(bool (*rule)(CallGroup& group)) {
  const bool changed = HasMembersLeft() && rule(*this);
  PruneDiscarded();
  return editor_->NoteChange(changed);
}

bool CallGroup::ApplyToEach(bool (*rule)(Instruction& member, CallGroup& group)) {
  bool changed = false;
  for (Instruction* member : members_) changed |= !member->is_removed() && rule(*member, *this);
  PruneDiscarded();
  return editor_->NoteChange(changed);
}

void CallGroup::PruneDiscarded() {
  for (Instruction* value : std::exchange(discarded_, {})) {
    if (!value->is_removed() && value->is_dead() && !MustStay(*value, effects())) {
      editor_->Prune(*value);
    }
  }
}

PassResult ForEachCallGroup(Module& module, const PassContext& context, Opcode opcode,
                            absl::FunctionRef<void(CallGroup&)> visit, AfterBackend after_backend) {
  const auto is_called_so = [&](const Computation* callee) {
    const auto matches = [&](const CallSite& site) { return site.instruction->Is(opcode); };
    return std::ranges::any_of(callee->call_sites(), matches);
  };
  Editor editor(module, context);
  if (std::ranges::none_of(module.computations(), is_called_so) ||
      (after_backend == AfterBackend::kLeave && editor.after_backend())) {
    return false;
  }
  const auto sweep = [&](ComputationSpan callees) {
    for (const Computation* callee : callees) {
      if (!callee->is_in_module()) continue;
      for (CallGroup& group : GroupByCallees(SortedCallers(*callee, opcode, editor), editor)) {
        visit(group);
      }
    }
  };
  std::vector<Computation*> outer_first = CalleesFirstOrder(module);
  std::ranges::reverse(outer_first);
  sweep(outer_first);
  if (editor.changed()) sweep(CalleesFirstOrder(module));
  return editor.Finish();
}

bool MustStay(const Instruction& instruction, SideEffects& effects) {
  return instruction.Is(Opcode::kParameter) || instruction.has_control_edges() ||
         effects.Has(instruction) || ClosesLastingChain(instruction, effects, {});
}

bool IsCheapToCopy(const Computation& callee) {
  const auto is_control_flow = [](const Instruction* i) { return i->callees().size() > 1; };
  // Copies of nested control flow would be copied in turn, doubling at each level.
  return IsSmall(callee, kMaxInstructionsToDuplicate) &&
         std::ranges::none_of(callee.instructions(), is_control_flow);
}

void InlineIfWorthwhile(Instruction& call, Editor& editor) {
  Computation& callee = *call.callee();
  if (callee.call_sites().size() > 1 && !IsCheapToCopy(callee)) return;
  editor.Check(InlineCall(call, editor.effects()).status());
  if (callee.call_sites().empty() && !callee.is_entry()) editor.Remove(callee);
}

}  // namespace hlo
