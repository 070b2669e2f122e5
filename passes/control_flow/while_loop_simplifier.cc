// Removes loops that run at most once, and shrinks the state of the others. The rules are in
// short_loops.h and loop_state.h.

#include "passes/control_flow/loop_state.h"
#include "passes/control_flow/short_loops.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// Each rule but the last leaves elements unread, which the last then drops.
bool SimplifyLoops(CallGroup& loops) {
  bool changed = loops.Apply(RemoveShortLoops);
  if (!loops.HasMembersLeft() || !HasElementwiseState(loops)) return changed;
  while (loops.Apply(FlattenNestedElements)) changed = true;
  changed |= loops.Apply(ForwardUnchangedElements);
  changed |= loops.Apply(SinkScalarConstants);
  changed |= loops.Apply(MergeEqualElements);
  changed |= loops.Apply(DropDeadElements);
  return changed;
}

PassResult RunWhileLoopSimplifier(Module& module, const PassContext& context) {
  return ForEachCallGroup(module, context, Opcode::kWhile, SimplifyLoops);
}

}  // namespace

PassInfo DescribeWhileLoopSimplifier() {
  return DescribePass("simplify-while-loops",
                      "Removes loops that run at most once, and state that a loop does not need.",
                      RunWhileLoopSimplifier)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
