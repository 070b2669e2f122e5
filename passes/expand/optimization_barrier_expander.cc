// Removes `opt-barrier`s, once the passes that they hold back have run.

#include "lib/analysis/conventions.h"
#include "lib/analysis/target.h"
#include "lib/rewrite/editor.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

PassResult RunOptimizationBarrierExpander(Module& module, const PassContext& context) {
  Editor editor(module, context);
  const Walk walk = {.opcodes = {Opcode::kOptimizationBarrier},
                     .order = Walk::Order::kCreation,
                     .async_wrappers = true};
  editor.ForEach(walk, [&editor](Instruction& barrier) {
    Rewriter& rewriter = editor.In(*barrier.parent());
    const Target* target = editor.context().target;
    const bool stays = target != nullptr ? target->HasOperation(barrier) : IsPinned(barrier);
    if (stays || !rewriter.CanReplace(barrier, *barrier.operand(0))) return;
    // Not Replace, which would hand the barrier's metadata and sharding to the value.
    rewriter.Substitute(&barrier, barrier.operand(0));
    editor.NoteChange();
  });
  return editor.Finish();
}

}  // namespace

PassInfo DescribeOptimizationBarrierExpander() {
  return DescribePass("cse_barrier_expander", "Removes optimization barriers.",
                      RunOptimizationBarrierExpander)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
