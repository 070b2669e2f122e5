// Removes loops that run at most once, and shrinks the state of the others. The rules are in
// short_loops.h and loop_state.h.

#include "passes/control_flow/loop_state.h"
#include "passes/control_flow/short_loops.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// Each rule but the last leaves elements unread, which the last then drops.
void SimplifyLoops(CallGroup& loops) {
  loops.ApplyToEach(RemoveIfShort);
  if (!loops.HasMembersLeft() || !HasElementwiseState(loops)) return;
  while (loops.Apply(FlattenNestedElements)) continue;
  loops.ApplyToEach(ForwardUnchangedElements);
  loops.Apply(SinkScalarConstants);
  loops.Apply(MergeEqualElements);
  loops.Apply(DropDeadElements);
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
