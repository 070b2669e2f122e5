// Removes `opt-barrier`s, once the passes that they hold back have run.

#include "lib/analysis/conventions.h"
#include "lib/rewrite/rewriter.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

PassResult RunOptimizationBarrierExpander(Module& module, const PassContext& context) {
  SideEffects effects;
  bool changed = false;
  for (Computation* computation : module.computations()) {
    if (computation->is_fused() || !context.Includes(*computation)) continue;
    Rewriter rewriter(*computation, effects);
    for (Instruction* barrier : computation->instructions()) {
      if (!barrier->Is(Opcode::kOptimizationBarrier) || IsPinned(*barrier)) continue;
      Instruction* value = barrier->operand(0);
      if (!rewriter.CanReplace(*barrier, *value)) continue;
      // Not Replace, which would hand the barrier's metadata and sharding to the value.
      rewriter.RelayControlEdges(barrier, value);
      rewriter.Redirect(barrier, value);
      rewriter.Remove(barrier);
      changed = true;
    }
  }
  return changed;
}

}  // namespace

PassInfo DescribeOptimizationBarrierExpander() {
  return DescribePass("cse_barrier_expander", "Removes optimization barriers.",
                      RunOptimizationBarrierExpander)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
