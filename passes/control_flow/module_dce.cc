// Stops computing the elements of a loop's state that nothing needs, even if they feed themselves
// through other loops.

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/analysis/loop_counter.h"
#include "lib/rewrite/editor.h"
#include "passes/cleanup/dce.h"
#include "passes/control_flow/loop_state.h"
#include "passes/control_flow/tuple_edits.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// Which values, and which elements of tuples, a result or a side effect depends on.
class ElementLiveness {
 public:
  ElementLiveness(const Module& module, SideEffects& effects) {
    for (const Computation* computation : module.computations()) {
      if (computation->is_entry() || computation->call_sites().empty()) Need(computation->root());
      for (const Instruction* x : computation->instructions()) {
        // A loop that nothing needs may stay all the same, and must then still end.
        if (x->Is(Opcode::kWhile) && !x->is_opaque()) {
          Need(x->while_condition()->root());
        } else if (!x->Is(Opcode::kParameter) && MustStay(*x, effects)) {
          Need(x);
        }
      }
    }
    while (!pending_.empty()) {
      const auto [x, element] = pending_.back();
      pending_.pop_back();
      Follow(*x, element);
    }
  }

  bool IsNeeded(const Instruction* x, int64_t element) const {
    return needed_.contains({x, kAll}) || needed_.contains({x, element});
  }

 private:
  static constexpr int64_t kAll = -1;

  void Need(const Instruction* x, int64_t element = kAll) {
    if (!needed_.contains({x, kAll}) && needed_.insert({x, element}).second)
      pending_.emplace_back(x, element);
  }

  void Follow(const Instruction& x, int64_t element) {
    if (IsPlainRead(&x)) return Need(x.operand(0), IndexRead(x));
    if (IsPlainTuple(&x) && element != kAll) return Need(x.operand(element));
    if (x.Is(Opcode::kWhile) && !x.is_opaque()) {
      Need(x.operand(0), element);
      Need(x.while_body()->root(), element);
      return Need(x.while_condition()->root());
    }
    if (x.Is(Opcode::kParameter)) {
      for (const CallSite site : x.parent()->call_sites()) {
        if (site.instruction->Is(Opcode::kWhile)) Need(site.instruction, element);
      }
    }
    const bool is_call = x.Is(Opcode::kCall) && !x.is_opaque();
    if (is_call) Need(x.callee()->root(), element);
    if (!followed_.insert(&x).second) return;
    for (const Instruction* operand : x.operands()) Need(operand);
    if (is_call) return;
    for (const Computation* callee : x.callees()) Need(callee->root());
  }

  absl::flat_hash_set<std::pair<const Instruction*, int64_t>> needed_;
  absl::flat_hash_set<const Instruction*> followed_;
  std::vector<std::pair<const Instruction*, int64_t>> pending_;
};

PassResult HandOnDeadElements(Module& module, const PassContext& context) {
  Editor editor(module, context);
  const auto is_loop_body = [](CallSite site) {
    return site.instruction->Is(Opcode::kWhile) && site.slot == 0;
  };
  const ElementLiveness liveness(module, editor.effects());
  editor.ForEachComputation({{Opcode::kTuple}}, [&](Computation& body) {
    Instruction* next = body.root();
    if (body.call_sites().empty() || !std::ranges::all_of(body.call_sites(), is_loop_body) ||
        !IsPlainTuple(next) || next->shape() != body.parameter(0)->shape() ||
        editor.after_backend()) {
      return;
    }
    for (int64_t i = 0; i < next->operand_count(); ++i) {
      if (liveness.IsNeeded(next, i) || PassesThrough(body, i) ||
          MustStay(*next->operand(i), editor.effects()))
        continue;
      editor.ReplaceOperand(*next, i, Value(body.parameter(0))[i]);
    }
  });
  return editor.Finish();
}

PassResult RunModuleDce(Module& module, const PassContext& context) {
  HLO_ASSIGN_OR_RETURN(const bool handed_on, HandOnDeadElements(module, context));
  HLO_ASSIGN_OR_RETURN(const bool removed, RunDce(module, context));
  HLO_ASSIGN_OR_RETURN(const bool dropped,
                       ForEachCallGroup(module, context, Opcode::kWhile, [](CallGroup& loops) {
                         if (HasElementwiseState(loops)) loops.Apply(DropDeadElements);
                       }));
  return handed_on || removed || dropped;
}

}  // namespace

PassInfo DescribeModuleDce() {
  return DescribePass("hlo-module-dce", "Removes dead code, and loop state that only feeds itself.",
                      RunModuleDce)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
