#include "lib/inspect/cost.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "lib/analysis/loop_counter.h"
#include "lib/inspect/flops.h"
#include "lib/inspect/traffic.h"
#include "lib/ir/walk.h"

namespace hlo {
namespace {

// Whether its callees are functions of elements, whose work counts as its own.
bool AppliesCallees(const Instruction& caller) {
  return !caller.Is(Opcode::kCall) && !caller.Is(Opcode::kWhile) &&
         !caller.Is(Opcode::kConditional) && !caller.Is(Opcode::kFusion) &&
         !caller.Is(Opcode::kAsyncStart);
}

std::string UncountedKind(const Instruction& instruction) {
  if (instruction.Is(Opcode::kCustomCall)) {
    return StrCat("FLOPs of custom-call ", Quoted{instruction.Get(attr::kCustomCallTarget)});
  }
  if (instruction.Is(Opcode::kUnknown)) return "FLOPs of unknown opcodes";
  return StrCat("FLOPs of ", instruction.opcode());
}

}  // namespace

CostModel::CostModel(const Module& module, CallFlops call_flops)
    : devices_(module), call_flops_(std::move(call_flops)), nodes_(module.id_bound()) {
  const std::vector<Computation*> callees_first = ReachableComputations(module.entry());
  for (const Computation* computation : callees_first) Measure(*computation, uncounted_);
  total_ = nodes_[module.entry()->id()].whole;
  if (callees_first.size() < module.id_bound()) {
    std::map<std::string, int64_t> never_run;
    for (const Computation* computation : CalleesFirstOrder(module)) {
      if (nodes_[computation->id()].own.empty()) Measure(*computation, never_run);
    }
  }

  nodes_[module.entry()->id()].weight = {};
  for (auto computation = callees_first.rbegin(); computation != callees_first.rend();
       ++computation) {
    for (const Instruction* caller : (*computation)->CallingInstructions()) {
      for (size_t slot = 0; slot < caller->callees().size(); ++slot) {
        nodes_[caller->callee(slot)->id()].weight +=
            Through(*caller, slot, WeightOf(**computation));
      }
    }
  }
}

void CostModel::Measure(const Computation& computation, std::map<std::string, int64_t>& uncounted) {
  Node& node = nodes_[computation.id()];
  node.own.resize(computation.id_bound());
  for (const Instruction* instruction : computation.instructions()) {
    const ComputationSpan callees = instruction->callees();
    std::optional<double> flops = OwnFlops(*instruction);
    if (!flops && call_flops_ && instruction->Is(Opcode::kCustomCall))
      flops = call_flops_(*instruction);
    if (!flops) ++uncounted[UncountedKind(*instruction)];
    Cost own = {flops.value_or(0), OwnBytes(*instruction),
                StartsCollective(instruction->opcode()) ? OperandBytes(*instruction) : 0};
    if (instruction->Is(Opcode::kWhile)) {
      const std::optional<int64_t> trips = TripCount(*instruction);
      if (!trips) ++uncounted["trips after the first of loops with no known count"];
      trip_counts_[instruction] = static_cast<double>(trips.value_or(1));
    } else if (instruction->Is(Opcode::kConditional)) {
      const auto is_costlier = [&](const Computation* a, const Computation* b) {
        return IsCostlier(nodes_[a->id()].whole, nodes_[b->id()].whole);
      };
      costliest_branches_[instruction] =
          std::min_element(callees.begin(), callees.end(), is_costlier) - callees.begin();
    }
    for (size_t slot = 0; slot < callees.size() && AppliesCallees(*instruction); ++slot) {
      own += {Capped(CalleeApplications(*instruction, slot)) *
              nodes_[callees[slot]->id()].whole.flops};
    }
    const double shards = devices_.Shards(*instruction);
    node.own[instruction->id()] = own * Cost{shards, shards, shards};
    node.whole += Whole(*instruction);
  }
}

Cost CostModel::Whole(const Instruction& instruction) const {
  Cost cost = Own(instruction);
  for (size_t slot = 0; slot < instruction.callees().size(); ++slot) {
    cost += Through(instruction, slot, {}).factor * nodes_[instruction.callee(slot)->id()].whole;
  }
  return cost;
}

Weight CostModel::Through(const Instruction& caller, size_t slot, const Weight& weight) const {
  // The condition is asked once more than the body runs.
  const double count = caller.Is(Opcode::kWhile) ? trip_counts_.at(&caller) + (slot == 0 ? 0 : 1)
                                                 : Capped(CalleeApplications(caller, slot));
  const double times = Capped(count * devices_.Shards(caller));
  Cost factor = {times, caller.Is(Opcode::kFusion) ? 0 : times, times};
  if (AppliesCallees(caller)) factor = {};
  if (caller.Is(Opcode::kConditional) && costliest_branches_.at(&caller) != slot) {
    factor = {.collective_bytes = times};
  }
  return {Capped(weight.runs * count), weight.factor * factor};
}

}  // namespace hlo
