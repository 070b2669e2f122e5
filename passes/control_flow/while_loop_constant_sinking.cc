// Copies the constants that a loop carries unchanged into its body and condition, where other
// passes can use their values. The elements stay, for simplify-while-loops to drop.

#include "passes/control_flow/loop_state.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

PassResult RunWhileLoopConstantSinking(Module& module, const PassContext& context) {
  return ForEachCallGroup(module, context, Opcode::kWhile, [](CallGroup& loops) {
    if (loops.HasMembersLeft() && HasElementwiseState(loops)) loops.Apply(SinkAllConstants);
  });
}

}  // namespace

PassInfo DescribeWhileLoopConstantSinking() {
  return DescribePass("while-loop-constant-sinking",
                      "Copies the constants that a loop carries into its body and condition.",
                      RunWhileLoopConstantSinking)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
