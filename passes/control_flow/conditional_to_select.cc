// In a function that is applied to each element, such as a reducer, replaces a conditional by a
// select of both branches.

#include <algorithm>
#include <vector>

#include "lib/build/build.h"
#include "lib/ir/walk.h"
#include "lib/rewrite/editor.h"
#include "lib/rewrite/inline.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// By computation id: whether it only ever runs as part of such a function.
std::vector<bool> FindElementFunctions(const Module& module) {
  std::vector<bool> found(module.id_bound());
  const auto applies = [&](CallSite site) {
    const Instruction& caller = *site.instruction;
    if (caller.Is(Opcode::kCall) || caller.Is(Opcode::kConditional) || caller.Is(Opcode::kWhile)) {
      return static_cast<bool>(found[caller.parent()->id()]);
    }
    return !caller.Is(Opcode::kAsyncStart) && !caller.Is(Opcode::kCustomCall) &&
           !caller.Is(Opcode::kFusion) && !caller.is_opaque();
  };
  const std::vector<Computation*> order = CalleesFirstOrder(module);
  for (auto it = order.rbegin(); it != order.rend(); ++it) {
    found[(*it)->id()] =
        !(*it)->call_sites().empty() && std::ranges::all_of((*it)->call_sites(), applies);
  }
  return found;
}

// By computation id: whether it holds a loop, which need not end where its branch is not chosen.
std::vector<bool> FindLoopHolders(const Module& module) {
  std::vector<bool> found(module.id_bound());
  for (const Computation* computation : CalleesFirstOrder(module)) {
    for (const Instruction* caller : computation->CallingInstructions()) {
      const auto holds_loop = [&](const Computation* callee) { return found[callee->id()]; };
      if (caller->Is(Opcode::kWhile) || std::ranges::any_of(caller->callees(), holds_loop))
        found[computation->id()] = true;
    }
  }
  return found;
}

PassResult RunConditionalToSelect(Module& module, const PassContext& context) {
  Editor editor(module, context);
  const std::vector<bool> is_element_function = FindElementFunctions(module);
  const std::vector<bool> holds_loop = FindLoopHolders(module);
  Inliner inliner(module);
  editor.ForEach({{Opcode::kConditional}}, [&](Instruction& conditional) {
    if (!is_element_function[conditional.parent()->id()] || conditional.callees().size() != 2 ||
        !conditional.shape().is_array() || editor.effects().Has(conditional)) {
      return;
    }
    if (holds_loop[conditional.callee(0)->id()] || holds_loop[conditional.callee(1)->id()]) {
      return editor.Decline(conditional,
                            "a branch has a loop, which might not end if it always ran");
    }
    const Value choice = conditional.operand(0);
    const auto branch = [&](int64_t i) {
      return Call(conditional.callee(i), {conditional.operand(i + 1)});
    };
    Rewriter& b = editor.At(conditional);
    Instruction* select = b.Build(
        Select(choice.type() == ElementType::kPred ? choice : choice == 0, branch(0), branch(1)));
    if (!editor.ReplaceAsIs(conditional, select)) return;
    for (Instruction* call : {select->operand(1), select->operand(2)}) {
      inliner.Inline(*call, editor.At(*call), [](const Instruction&, Instruction*) {});
    }
  });
  return editor.Finish();
}

}  // namespace

PassInfo DescribeConditionalToSelect() {
  return DescribePass("conditional-to-select",
                      "Replaces conditionals in reducers and the like by selects.",
                      RunConditionalToSelect)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
