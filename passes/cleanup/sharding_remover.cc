// Bypasses the custom calls that only annotate a value for the partitioner, for programs that run
// on one device. `sharding=` attributes stay.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "lib/ir/walk.h"
#include "lib/rewrite/editor.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

struct ShardingCall {
  enum class Remains : uint8_t {
    kItself,   // Dead, for dce to remove.
    kCopy,     // Dead too. The call itself could have a side effect, which dce would keep.
    kNothing,  // It has no result.
  };

  std::string_view target;
  Remains remains;
};

constexpr ShardingCall kShardingCalls[] = {
    {"Sharding", ShardingCall::Remains::kCopy},
    {"ShardBarrierFrom", ShardingCall::Remains::kCopy},
    {"ShardBarrierTo", ShardingCall::Remains::kCopy},
    {"SPMDFullToShardShape", ShardingCall::Remains::kItself},
    {"SPMDShardToFullShape", ShardingCall::Remains::kItself},
    {"xla.sdy.FuncResultSharding", ShardingCall::Remains::kCopy},
    {"xla.sdy.PropagationBarrier", ShardingCall::Remains::kCopy},
    {"xla.sdy.ShardingGroup", ShardingCall::Remains::kNothing},
};

// Null if `call` is not one of them.
const ShardingCall* FindShardingCall(const Instruction* call) {
  if (!call->Is(Opcode::kCustomCall) || call->operand_count() != 1 || call->is_opaque()) {
    return nullptr;
  }
  const std::string_view target = call->Get(attr::kCustomCallTarget);
  const ShardingCall* found = std::ranges::find(kShardingCalls, target, &ShardingCall::target);
  return found != std::end(kShardingCalls) ? found : nullptr;
}

// Makes the users of `call` read its operand.
void BypassShardingCall(Instruction& call, Editor& editor) {
  Instruction* value = call.operand(0);
  // Dead code is invalid in a fusion, and would carry off the control edges.
  if (call.parent()->is_fused() || call.has_control_edges()) {
    editor.ReplaceAsIs(call, value);
  } else if (!call.is_dead() && editor.NoteChange(editor.At(call).CanReplace(call, *value))) {
    editor.At(call).Redirect(&call, value);
  }
}

void RetireShardingCall(Instruction& call, Editor& editor) {
  if (call.is_removed() || !call.is_dead() || call.parent()->is_fused()) return;
  const ShardingCall::Remains remains = FindShardingCall(&call)->remains;
  if (editor.NoteChange(remains == ShardingCall::Remains::kNothing)) {
    editor.At(call).Remove(&call);
  } else if (remains == ShardingCall::Remains::kCopy &&
             Compatible(call.shape(), call.operand(0)->shape())) {
    editor.ReplaceAsIs(call, editor.At(call).Add({Opcode::kCopy, call.shape(), call.operands()}));
  }
}

PassResult RunShardingRemover(Module& module, const PassContext& context) {
  Editor editor(module, context);
  editor.ForEachComputation(
      {.opcodes = {Opcode::kCustomCall}, .fusions = true}, [&](Computation& computation) {
        if (std::ranges::none_of(computation.instructions(), FindShardingCall)) return;
        std::vector<Instruction*> calls = PostOrder(computation);
        std::erase_if(calls, std::not_fn(FindShardingCall));
        // Operands first moves each use once, even in a chain of calls. The copies are named users
        // first.
        for (Instruction* call : calls) {
          if (!call->is_removed()) BypassShardingCall(*call, editor);
        }
        std::ranges::reverse(calls);
        for (Instruction* call : calls) RetireShardingCall(*call, editor);
      });
  return editor.Finish();
}

}  // namespace

PassInfo DescribeShardingRemover() {
  return DescribePass("sharding-remover", "Bypasses the custom calls that annotate shardings.",
                      RunShardingRemover)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
