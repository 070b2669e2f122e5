#include "lib/inspect/sites.h"

#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/inspect/flops.h"
#include "lib/ir/walk.h"

namespace hlo {
namespace {

// The ways in which each computation is reached.
class Arrivals {
 public:
  struct Arrival {
    SourceMap::Context context;
    Weight weight;
  };

  explicit Arrivals(const Module& module)
      : by_computation_(module.id_bound()), budget_(8 * module.instruction_count() + 2'000'000) {}

  bool is_exact() const { return is_exact_; }
  std::vector<Arrival> Take(const Computation& computation) {
    return std::move(by_computation_[computation.id()]);
  }

  void Add(const Computation& callee, const SourceMap::Context& context, const Weight& weight) {
    std::vector<Arrival>& arrivals = by_computation_[callee.id()];
    if (callee.call_sites().size() <= 1 && budget_ >= callee.instruction_count()) {
      budget_ -= callee.instruction_count();
      arrivals.push_back({context, weight});
      return;
    }
    const Key key = {callee.id(),
                     context.caller.source.file.data(),
                     context.caller.source.line,
                     context.caller.source.borrowed,
                     context.caller.scope,
                     context.caller.phase,
                     context.function.scope,
                     context.function.phase};
    if (const auto known = positions_.find(key); known != positions_.end()) {
      arrivals[known->second].weight += weight;
    } else if (!arrivals.empty() && budget_ < callee.instruction_count()) {
      arrivals.front().weight += weight;
      is_exact_ &= arrivals.front().context == context;
    } else {
      budget_ -= callee.instruction_count();
      positions_[key] = arrivals.size();
      arrivals.push_back({context, weight});
    }
  }

 private:
  using Key = std::tuple<uint32_t, const void*, int32_t, bool, std::string_view, Phase,
                         std::string_view, Phase>;

  std::vector<std::vector<Arrival>> by_computation_;
  absl::flat_hash_map<Key, size_t> positions_;
  int64_t budget_;  // Of visits.
  bool is_exact_ = true;
};

}  // namespace

bool ForEachSite(const Module& module, const CostModel& costs, SourceMap& sources,
                 SiteFilter filter, absl::FunctionRef<void(const Site&)> visit) {
  const bool wants_all = filter == SiteFilter::kAll;
  Arrivals arrivals(module);
  arrivals.Add(*module.entry(), {}, {});
  const std::vector<Computation*> callees_first = ReachableComputations(module.entry());
  for (auto computation = callees_first.rbegin(); computation != callees_first.rend();
       ++computation) {
    for (const Arrivals::Arrival& arrival : arrivals.Take(**computation)) {
      for (const Instruction* instruction : (*computation)->instructions()) {
        const Cost cost = costs.Own(*instruction) * arrival.weight.factor;
        if (wants_all || !cost.is_zero()) {
          visit({*instruction, sources.Of(*instruction, arrival.context), arrival.weight, cost});
        }
        for (size_t slot = 0; slot < instruction->callees().size(); ++slot) {
          const Weight weight = costs.Through(*instruction, slot, arrival.weight);
          if (!wants_all && weight.factor.is_zero()) continue;
          arrivals.Add(*instruction->callee(slot), sources.Enter(*instruction, arrival.context),
                       weight);
        }
      }
    }
  }
  return arrivals.is_exact();
}

std::vector<std::vector<int64_t>> RunPositions(const Module& module) {
  std::vector<std::vector<int64_t>> positions(module.id_bound());
  std::vector<const Instruction*> pending;
  const auto open = [&](const Computation* computation) {
    if (!positions[computation->id()].empty()) return;
    positions[computation->id()].resize(computation->id_bound());
    const std::vector<Instruction*> order = ExecutionOrder(*computation);
    pending.insert(pending.end(), order.rbegin(), order.rend());
  };
  open(module.entry());
  for (int64_t time = 0; !pending.empty(); ++time) {
    const Instruction* instruction = pending.back();
    pending.pop_back();
    positions[instruction->parent()->id()][instruction->id()] = time;
    for (const Computation* callee : instruction->callees()) open(callee);
  }
  return positions;
}

ElementType WorkingType(const Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::kCompare:
    case Opcode::kConvolution:
    case Opcode::kDot:
    case Opcode::kRaggedDot:
    case Opcode::kScaledDot:
      return instruction.operand(0)->element_type();
    case Opcode::kCustomCall:
      if (instruction.operand_count() > 0 &&
          instruction.Get(attr::kCustomCallTarget).starts_with("__cu")) {
        return FirstArray(instruction.operand(0)->shape()).element_type();
      }
      [[fallthrough]];
    default:
      return FirstArray(instruction.shape()).element_type();
  }
}

std::string_view OpcodeNameOf(const Instruction& instruction) {
  if (!instruction.Is(Opcode::kUnknown)) return NameOf(instruction.opcode());
  return instruction.annotations().unknown->opcode;
}

}  // namespace hlo
