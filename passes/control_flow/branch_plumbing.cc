// Shrinks the operands and results of conditionals. Branch b takes operand b + 1.

#include "passes/control_flow/branch_plumbing.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/analysis/loop_counter.h"
#include "lib/analysis/numbering.h"
#include "lib/analysis/substitution.h"
#include "passes/control_flow/constant_elements.h"
#include "passes/control_flow/tuple_edits.h"

namespace hlo {
namespace {

// The value that element `index` of the result has if `branch` is taken: one from outside the
// conditional if the branch only hands that on, else one in the branch. Null if it is not known.
Instruction* TraceResult(const Instruction& conditional, int64_t branch, int64_t index) {
  const Instruction* root = conditional.callee(branch)->root();
  Instruction* argument = conditional.operand(branch + 1);
  if (root->Is(Opcode::kParameter)) {
    return IsPlainTuple(argument) ? argument->operand(index) : nullptr;
  }
  if (!IsPlainTuple(root)) return nullptr;
  Instruction* value = root->operand(index);
  if (value->Is(Opcode::kParameter)) return argument;
  const std::optional<int64_t> element = StateElementRead(*value);
  return element && IsPlainTuple(argument) ? argument->operand(*element) : value;
}

bool ForwardResult(const Instruction& conditional, Instruction& read, CallGroup& group) {
  Instruction* common = TraceResult(conditional, 0, IndexRead(read));
  if (common == nullptr || !read.shape().is_array() || !AcceptsShape(read, common->shape())) {
    return false;
  }
  if (!IsConstantValue(*common) && common->parent() != conditional.parent()) return false;
  for (size_t branch = 1; branch < conditional.callees().size(); ++branch) {
    const Instruction* value = TraceResult(conditional, branch, IndexRead(read));
    if (value != common && (value == nullptr || !IsSameConstantValue(*common, *value))) {
      return false;
    }
  }
  if (common->parent() == conditional.parent()) {
    return group.editor().ReplaceAsIs(read, common, {.sharding_safe = true});
  }
  if (!MayCopyForEachUser(*common) || !MayRedirectToConstant(read, *common)) return false;
  RedirectToConstant(read, *common, group);
  group.Discard(&read);
  return true;
}

// For each position, the first at which all of `tuples` hold the same operands as there.
std::vector<int64_t> FindFirstEqualPositions(const std::vector<const Instruction*>& tuples) {
  Numbering numbering;
  Words words;
  absl::flat_hash_map<uint32_t, int64_t> firsts;
  std::vector<int64_t> positions;
  for (int64_t i = 0; i < tuples.front()->operand_count(); ++i) {
    words.Clear();
    for (const Instruction* tuple : tuples) words.Add(tuple->operand(i)->id());
    positions.push_back(firsts.emplace(numbering.Of(words), i).first->second);
  }
  return positions;
}

// The rules for one branch, whose parameter is read by element and whose operands are `tuple`s.
class BranchOperand {
 public:
  BranchOperand(CallGroup& group, int64_t branch) : group_(group), branch_(branch) {}

  bool Shrink() {
    if (!IsReadByElement(&parameter()) || !std::ranges::all_of(tuples(), IsPlainTuple)) {
      return false;
    }
    bool changed = MergeRepeats();
    changed |= SinkConstants();
    changed |= DropUnread();
    changed |= Unwrap();
    return changed;
  }

 private:
  Instruction& parameter() const { return *group_.callee(branch_).parameter(0); }

  std::vector<const Instruction*> tuples() const {
    std::vector<const Instruction*> operands;
    for (const Instruction* member : group_.members()) {
      operands.push_back(member->operand(branch_ + 1));
    }
    return operands;
  }

  bool MergeRepeats() {
    const std::vector<int64_t> first = FindFirstEqualPositions(tuples());
    return WouldRetargetReads(parameter(), first) && group_.Own(branch_) &&
           RetargetReads(parameter(), first);
  }

  bool SinkConstants() {
    std::vector<const Instruction*> constants(parameter().shape().tuple_size());
    for (int64_t i = 0; i < std::ssize(constants); ++i) {
      if (parameter().shape().element(i).is_scalar()) {
        constants[i] = FindCommonConstant(group_, branch_ + 1, i);
      }
    }
    const auto is_constant = [&](const Instruction* read) {
      const Instruction* constant = constants[IndexRead(*read)];
      return constant != nullptr && MayRedirectToConstant(*read, *constant);
    };
    if (std::ranges::none_of(parameter().users(), is_constant) || !group_.Own(branch_)) {
      return false;
    }
    for (Instruction* read : ReadsOf(parameter())) {
      if (!is_constant(read)) continue;
      RedirectToConstant(*read, *constants[IndexRead(*read)], group_);
      group_.editor().At(*read).Remove(read);
    }
    return true;
  }

  bool DropUnread() {
    std::vector<bool> read = group_.FindOrderingElements(branch_ + 1);
    MarkElementsRead(parameter(), read);
    const Arrangement kept = KeepElements(read);
    if (kept.size() == read.size() || !group_.Own(branch_)) return false;
    Rearrange(parameter(), kept, group_);
    for (Instruction* member : group_.members()) {
      RearrangeOperand(*member, branch_ + 1, kept, group_);
    }
    return true;
  }

  bool Unwrap() {
    if (parameter().shape().tuple_size() != 1 || !group_.Own(branch_)) return false;
    UnwrapSingleElement(parameter(), group_);
    for (Instruction* member : group_.members()) {
      Instruction* tuple = member->operand(branch_ + 1);
      member->SetOperand(branch_ + 1, tuple->operand(0));
      group_.Discard(tuple);
    }
    return true;
  }

  CallGroup& group_;
  int64_t branch_;
};

}  // namespace

bool ForwardCommonResults(Instruction& conditional, CallGroup& group) {
  // What reads the result also waits for the control predecessors and the side effects.
  if (MustStay(conditional, group.effects())) return false;
  bool changed = false;
  for (Instruction* read : ReadsOf(conditional)) {
    changed |= !read->is_removed() && !read->is_dead() && ForwardResult(conditional, *read, group);
  }
  return changed;
}

bool MergeEqualResults(CallGroup& conditionals) {
  std::vector<const Instruction*> roots;
  for (const Computation* branch : conditionals.callees()) roots.push_back(branch->root());
  if (!std::ranges::all_of(roots, IsPlainTuple)) return false;
  const std::vector<int64_t> first = FindFirstEqualPositions(roots);
  bool changed = false;
  for (const Instruction* member : conditionals.members()) changed |= RetargetReads(*member, first);
  return changed;
}

bool DropUnreadResults(CallGroup& conditionals) {
  // A control successor waits for all results.
  const auto is_seen_by_element = [](const Instruction* member) {
    return IsReadByElement(member) && member->control_successors().empty();
  };
  if (!std::ranges::all_of(conditionals.members(), is_seen_by_element)) return false;
  std::vector<bool> read(conditionals.members().front()->shape().tuple_size());
  for (const Instruction* member : conditionals.members()) MarkElementsRead(*member, read);
  const Arrangement kept = KeepElements(read);
  if (kept.size() == read.size() || !conditionals.OwnAll()) return false;
  for (Computation* branch : conditionals.callees()) RearrangeRoot(*branch, kept, conditionals);
  for (Instruction* member : conditionals.members()) Rearrange(*member, kept, conditionals);
  return true;
}

bool UnwrapSingleResult(CallGroup& conditionals) {
  // A conditional and its branches' roots must agree in sharding, which their elements need not.
  const auto may_unwrap = [](const Instruction* member) {
    return IsReadByElement(member) && !member->sharding();
  };
  const auto wraps = [](const Computation* branch) {
    const Instruction* root = branch->root();
    return IsPlainTuple(root) && root->operand_count() == 1 && !root->operand(0)->sharding();
  };
  if (!std::ranges::all_of(conditionals.callees(), wraps) ||
      !std::ranges::all_of(conditionals.members(), may_unwrap) || !conditionals.OwnAll()) {
    return false;
  }
  for (Computation* branch : conditionals.callees()) {
    conditionals.Discard(branch->root());
    branch->set_root(branch->root()->operand(0));
  }
  for (Instruction* member : conditionals.members()) UnwrapSingleElement(*member, conditionals);
  return true;
}

bool ShrinkBranchOperands(CallGroup& conditionals) {
  bool changed = false;
  for (size_t branch = 0; branch < conditionals.callees().size(); ++branch) {
    changed |= BranchOperand(conditionals, branch).Shrink();
  }
  return changed;
}

}  // namespace hlo
