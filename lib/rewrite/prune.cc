// Removes a dead instruction together with all that only it kept alive.

#include "lib/rewrite/prune.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "lib/analysis/conventions.h"
#include "lib/rewrite/control_edges.h"
#include "lib/rewrite/redirect.h"

namespace hlo {
namespace {

bool ClosesAsyncChain(const Instruction& instruction) {
  return HasTrait(instruction.opcode(), kEndsChain);
}

bool IsHeldByControlEdge(const Instruction& instruction, PruneOptions options) {
  return instruction.has_control_edges() && !instruction.parent()->is_fused() &&
         (!options.bridging || BridgingMultipliesEdges(instruction));
}

// The operands of an async start are part of its shape, and so of all that follows that shape.
bool AsyncStartMayLoseOperands(const Instruction& start) {
  if (start.Has(attr::kOutputToOperandAliasing) ||
      start.operand_count() != start.callee()->parameter_count()) {
    return false;
  }
  for (const Instruction* link = &start; !link->Is(Opcode::kAsyncDone); link = link->users()[0]) {
    if (link->sharding() || link->annotations().origin || link->user_count() != 1 ||
        link->is_root() || !IsAsync(link->users()[0]->opcode())) {
      return false;
    }
  }
  return true;
}

bool MayLoseOperands(CallSite site) {
  const Instruction& caller = *site.instruction;
  if (caller.is_opaque()) return false;
  return caller.Is(Opcode::kCall) || caller.Is(Opcode::kFusion) ||
         (caller.Is(Opcode::kAsyncStart) && AsyncStartMayLoseOperands(caller));
}

class Pruner {
 public:
  Pruner(SideEffects& effects, PruneOptions options) : effects_(effects), options_(options) {}

  bool Run(Instruction& first) {
    if (!MayGo(first) || JoinsSideEffects(first)) return false;
    RemoveBreadthFirst(first);
    RunPendingSteps();
    return true;
  }

  bool RunOnParameters(const Computation& computation) {
    std::vector<Instruction*> dead;
    for (Instruction* parameter : computation.parameters()) {
      if (MayGo(*parameter)) dead.push_back(parameter);
    }
    if (dead.empty()) return false;
    PlanDrops(std::move(dead));
    RunPendingSteps();
    return true;
  }

 private:
  // Either an operand that a caller has lost, or dead parameters of one computation.
  struct Step {
    Instruction* operand = nullptr;
    std::vector<Instruction*> parameters = {};
  };

  void RunPendingSteps() {
    while (!pending_.empty()) {
      const Step step = std::move(pending_.back());
      pending_.pop_back();
      if (step.operand == nullptr) {
        for (Instruction* operand : DropParameters(step.parameters)) pending_.push_back({operand});
      } else if (OperandMayGo(*step.operand) && !JoinsSideEffects(*step.operand)) {
        RemoveBreadthFirst(*step.operand);
      }
    }
  }

  bool MayLoseParameters(const Computation& computation) const {
    if (computation.is_fused() && computation.call_sites().size() == 1) return true;
    return options_.call_parameters && !computation.is_entry() && !IsManualBody(computation) &&
           !computation.call_sites().empty() &&
           std::ranges::all_of(computation.call_sites(), MayLoseOperands);
  }

  bool MayGo(const Instruction& instruction) const {
    if (!instruction.is_dead() || instruction.is_removed() || instruction.is_opaque() ||
        IsHeldByControlEdge(instruction, options_)) {
      return false;
    }
    return instruction.Is(Opcode::kParameter)
               ? MayLoseParameters(*instruction.parent())
               : !ClosesLastingChain(instruction, effects_, options_);
  }

  bool OperandMayGo(const Instruction& operand) const {
    return MayGo(operand) && !effects_.Has(operand);
  }

  // XLA keeps a dead `after-all` that collects the tokens of side effects.
  bool JoinsSideEffects(const Instruction& instruction) const {
    if (!instruction.Is(Opcode::kAfterAll) || instruction.parent()->is_fused()) return false;
    return std::ranges::any_of(instruction.operands(), [&](const Instruction* token) {
      return effects_.Has(*token) ||
             (token->Is(Opcode::kGetTupleElement) && effects_.Has(*token->operand(0)));
    });
  }

  // To wait for an instruction is to wait for its operands. That counts where side effects may hang
  // on it, and for a tuple, which is nothing but its operands.
  void HandSuccessorsToOperands(const Instruction& instruction) const {
    const Computation& computation = *instruction.parent();
    const bool has_effects = effects_.Has(computation);
    if (!has_effects && !IsView(instruction)) return;
    for (Instruction* operand : instruction.operands()) {
      const bool is_given =
          operand->Is(Opcode::kConstant) ||
          (operand->Is(Opcode::kParameter) && (!has_effects || computation.is_entry()));
      if (is_given && operand->control_predecessors().empty()) continue;
      for (Instruction* successor : instruction.control_successors()) {
        successor->AddControlPredecessor(operand);
      }
    }
  }

  void RemoveBreadthFirst(Instruction& first) {
    absl::InlinedVector<Instruction*, 16> queue = {&first};
    std::vector<Instruction*> parameters;
    for (size_t head = 0; head < queue.size(); ++head) {
      Instruction& instruction = *queue[head];
      if (head > 0 && (instruction.user_count() != 0 || !OperandMayGo(instruction))) continue;
      if (instruction.Is(Opcode::kParameter)) {
        parameters.push_back(&instruction);
        continue;
      }
      for (Instruction* operand : instruction.operands()) queue.push_back(operand);
      if (instruction.has_control_edges()) {
        if (!instruction.control_successors().empty()) HandSuccessorsToOperands(instruction);
        BridgeControlEdges(instruction);
      }
      instruction.parent()->Remove(&instruction);
    }
    if (!parameters.empty()) PlanDrops(std::move(parameters));
  }

  // The highest number goes first, so the lower parameters are not made anew before their turn.
  void PlanDrops(std::vector<Instruction*> parameters) {
    std::ranges::sort(parameters, {}, &Instruction::parameter_number);
    parameters.erase(std::unique(parameters.begin(), parameters.end()), parameters.end());
    if (parameters.front()->parent()->parameter_count() > kMaxParametersDroppedSingly) {
      pending_.push_back({.parameters = std::move(parameters)});
      return;
    }
    for (Instruction* parameter : parameters) pending_.push_back({.parameters = {parameter}});
  }

  SideEffects& effects_;
  const PruneOptions options_;
  std::vector<Step> pending_;  // A stack.
};

}  // namespace

bool PruneInstruction(Instruction& instruction, SideEffects& effects, PruneOptions options) {
  return Pruner(effects, options).Run(instruction);
}

bool PruneParameters(Computation& computation, SideEffects& effects, PruneOptions options) {
  return Pruner(effects, options).RunOnParameters(computation);
}

bool OpensAsyncChain(const Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::kAllGatherStart:
    case Opcode::kAllReduceStart:
    case Opcode::kAsyncStart:
    case Opcode::kAsyncUpdate:
    case Opcode::kCollectivePermuteStart:
    case Opcode::kCopyStart:
    case Opcode::kRecv:
    case Opcode::kSend:
      return true;
    default:
      return false;
  }
}

bool ClosesLastingChain(const Instruction& instruction, SideEffects& effects,
                        PruneOptions options) {
  if (!ClosesAsyncChain(instruction)) return false;
  for (const Instruction* link = instruction.operand(0); OpensAsyncChain(*link);
       link = link->operand(0)) {
    if (link->user_count() != 1 || link->is_root() || link->is_opaque() ||
        IsHeldByControlEdge(*link, options)) {
      return true;
    }
    if (!link->Is(Opcode::kAsyncUpdate)) return effects.Has(*link);
  }
  // The start is out of sight, behind a loop or the like. XLA lets only such a transfer go.
  return !instruction.Is(Opcode::kSendDone) && !instruction.Is(Opcode::kRecvDone);
}

}  // namespace hlo
