// Bypasses the custom calls that only annotate a value for the partitioner, for programs that run
// on one device. `sharding=` attributes stay.

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "lib/ir/walk.h"
#include "lib/rewrite/rewriter.h"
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

// Makes the users of `call` read its operand. Returns whether that changed anything.
bool BypassShardingCall(Instruction* call, Rewriter& rewriter) {
  Instruction* value = call->operand(0);
  // Dead code is invalid in a fusion, and would carry off the control edges.
  if (call->parent()->is_fused() || call->has_control_edges()) return rewriter.Replace(call, value);
  if (call->is_dead() || !rewriter.CanReplace(*call, *value)) return false;
  rewriter.Redirect(call, value);
  return true;
}

bool RetireShardingCall(Instruction* call, Rewriter& rewriter) {
  if (call->is_removed() || !call->is_dead() || call->parent()->is_fused()) return false;
  const ShardingCall::Remains remains = FindShardingCall(call)->remains;
  if (remains == ShardingCall::Remains::kNothing) {
    rewriter.Remove(call);
    return true;
  }
  if (remains == ShardingCall::Remains::kItself) return false;
  if (!Compatible(call->shape(), call->operand(0)->shape())) return false;
  rewriter.BuildFor(call);
  return rewriter.Replace(call, rewriter.Add({Opcode::kCopy, call->shape(), call->operands()}));
}

bool RemoveShardingCalls(Computation& computation, SideEffects& effects) {
  if (std::ranges::none_of(computation.instructions(), FindShardingCall)) return false;
  std::vector<Instruction*> calls = PostOrder(computation);
  std::erase_if(calls, [](const Instruction* i) { return FindShardingCall(i) == nullptr; });

  // Operands first moves each use once, even in a chain of calls. The copies are named users first.
  Rewriter rewriter(computation, effects);
  bool changed = false;
  for (Instruction* call : calls) {
    if (!call->is_removed()) changed |= BypassShardingCall(call, rewriter);
  }
  std::ranges::reverse(calls);
  for (Instruction* call : calls) changed |= RetireShardingCall(call, rewriter);
  return changed;
}

PassResult RunShardingRemover(Module& module, const PassContext& context) {
  SideEffects effects;
  bool changed = false;
  for (Computation* computation : module.computations()) {
    if (!context.Includes(*computation) || computation->async_start() != nullptr) continue;
    changed |= RemoveShardingCalls(*computation, effects);
  }
  return changed;
}

}  // namespace

PassInfo DescribeShardingRemover() {
  return DescribePass("sharding-remover", "Bypasses the custom calls that annotate shardings.",
                      RunShardingRemover)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
