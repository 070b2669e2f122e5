// Removes dead instructions, unread outputs of fusions, and computations that the entry does not
// reach. Callers are cleaned before their callees, so that what they no longer call is skipped.

#include "passes/cleanup/dce.h"

#include <algorithm>
#include <vector>

#include "lib/rewrite/prune.h"
#include "passes/cleanup/fusion_outputs.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

bool IsCustomCallTo(const Instruction& instruction, std::string_view target) {
  return instruction.Is(Opcode::kCustomCall) && instruction.Get(attr::kCustomCallTarget) == target;
}

// A dead `Sharding` call still says how its operand is to be sharded.
bool AnnotatesLiveValue(const Instruction& instruction) {
  if (!IsCustomCallTo(instruction, "Sharding") || instruction.operand_count() == 0) return false;
  const Instruction& value = *instruction.operand(0);
  return value.is_root() || value.Is(Opcode::kParameter) || value.user_count() > 1;
}

bool IsUnconstrainedCollective(const Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::kAllGather:
    case Opcode::kAllReduce:
    case Opcode::kAllToAll:
    case Opcode::kCollectiveBroadcast:
    case Opcode::kReduceScatter:
      return !instruction.Get(attr::kConstrainLayout) && !instruction.is_opaque();
    default:
      return false;
  }
}

class DeadCodeRemover {
 public:
  DeadCodeRemover(Module& module, const PassContext& context, const DceOptions& options)
      : module_(module), context_(context), options_(options) {}

  bool Run() {
    std::vector<bool> reached = VisitReachable([this](Computation& computation) {
      if (context_.Includes(computation)) Clean(computation);
    });
    // Dropping a parameter can remove a caller of something that had been reached already.
    if (options_.use_call_analysis) reached = VisitReachable([](Computation&) {});
    for (Computation* computation : module_.computations()) {
      if (reached[computation->id()]) continue;
      module_.RemoveComputation(computation);
      changed_ = true;
    }
    return changed_;
  }

 private:
  // Starts from the entry, and then from whatever is on a thread that must be left alone. A
  // computation's callees are looked up after its visit. Returns what was reached, by id.
  std::vector<bool> VisitReachable(absl::FunctionRef<void(Computation&)> visit) {
    std::vector<bool> reached(module_.id_bound());
    std::vector<Computation*> stack;
    const auto reach = [&](Computation* computation) {
      if (reached[computation->id()]) return;
      reached[computation->id()] = true;
      stack.push_back(computation);
    };
    const auto visit_from = [&](Computation* start) {
      reach(start);
      while (!stack.empty()) {
        Computation& computation = *stack.back();
        stack.pop_back();
        visit(computation);
        for (const Instruction* instruction : computation.CallingInstructions()) {
          std::ranges::for_each(instruction->callees(), reach);
        }
      }
    };
    visit_from(module_.entry());
    for (Computation* computation : module_.computations()) {
      if (!context_.Includes(*computation)) visit_from(computation);
    }
    return reached;
  }

  void Clean(Computation& computation) {
    if (computation.is_fused()) changed_ |= DropUnreadOutputs(*computation.fusion(), effects_);

    dead_.clear();
    for (Instruction* instruction : computation.instructions()) {
      if (instruction->is_dead() && MayRemove(*instruction)) dead_.push_back(instruction);
    }
    const PruneOptions prune = {.call_parameters = options_.use_call_analysis};
    for (Instruction* instruction : dead_) {
      changed_ |= PruneInstruction(*instruction, effects_, prune);
    }
    if (computation.is_fused() || options_.use_call_analysis) {
      changed_ |= PruneParameters(computation, effects_, prune);
    }
  }

  bool MayRemove(const Instruction& dead) {
    if (dead.Is(Opcode::kParameter)) return false;
    if (AnnotatesLiveValue(dead) && !dead.parent()->is_fused()) return false;
    if (!effects_.Has(dead)) return true;
    if (IsCustomCallTo(dead, "tpu_custom_call")) {
      return dead.FrontendAttribute("xla_allow_dce_side_effecting_op") == "true";
    }
    return options_.remove_cross_partition_collective_ops &&
           (IsUnconstrainedCollective(dead) || IsLoopOfCollectives(dead));
  }

  bool IsLoopOfCollectives(const Instruction& loop) {
    if (!loop.Is(Opcode::kWhile)) return false;
    for (const Computation* callee : loop.callees()) {
      for (const Instruction* instruction : callee->instructions()) {
        if (effects_.Has(*instruction) && !IsUnconstrainedCollective(*instruction)) return false;
      }
    }
    return true;
  }

  Module& module_;
  const PassContext& context_;
  const DceOptions& options_;
  SideEffects effects_;
  std::vector<Instruction*> dead_;
  bool changed_ = false;
};

}  // namespace

PassResult RunDce(Module& module, const PassContext& context, const DceOptions& options) {
  return DeadCodeRemover(module, context, options).Run();
}

PassInfo DescribeDce() {
  return DescribePass<DceOptions>(
             "dce",
             "Removes dead instructions, unread outputs of fusions and uncalled computations.",
             RunDce,
             {{"remove_cross_partition_collective_ops",
               &DceOptions::remove_cross_partition_collective_ops,
               "Also remove dead collectives that have a channel."},
              {"use_call_analysis", &DceOptions::use_call_analysis,
               "Also remove the unused parameters of called computations."}})
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
