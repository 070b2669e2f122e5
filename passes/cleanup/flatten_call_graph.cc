// Gives each use of a computation a copy of its own, so that the call graph becomes a tree.

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <vector>

#include "lib/ir/walk.h"
#include "lib/rewrite/clone.h"
#include "lib/rewrite/growth.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

struct FlattenOptions {
  int64_t max_instructions = kDefaultMaxInstructions;
};

bool MayRetarget(const Instruction& caller, const PassContext& context) {
  return !caller.is_opaque() && context.Includes(*caller.parent());
}

// The uses of `callee` that get a copy, in module and creation order.
std::vector<CallSite> FindSitesToCopyFor(const Computation& callee, const PassContext& context) {
  if (callee.call_sites().size() < 2 || !context.Includes(callee)) return {};
  std::vector<CallSite> sites(callee.call_sites().begin(), callee.call_sites().end());
  std::ranges::sort(sites, {}, [](const CallSite& site) {
    return std::tuple(site.instruction->parent()->id(), site.instruction->id(), site.slot);
  });
  const bool is_needed_anyway = 0 < std::erase_if(sites, [&](const CallSite& site) {
                                  return !MayRetarget(*site.instruction, context);
                                });
  // The first caller keeps the original, unless it names it twice.
  if (!is_needed_anyway && sites[0].instruction != sites[1].instruction) sites.erase(sites.begin());
  return sites;
}

// The result can be exponentially larger than the module, so its size is worked out first.
absl::Status CheckFlattenedSize(const Module& module, ComputationSpan callees_first,
                                const PassContext& context, int64_t limit) {
  std::vector<int64_t> tree_costs = CloneCosts(module);
  int64_t total = 0;
  for (const Computation* computation : callees_first) {
    int64_t& cost = tree_costs[computation->id()];
    for (const Instruction* instruction : computation->instructions()) {
      if (instruction->is_opaque()) continue;
      for (const Computation* callee : instruction->callees()) {
        if (context.Includes(*callee)) cost = SaturatingAdd(cost, tree_costs[callee->id()]);
      }
    }
    for (const CallSite& site : FindSitesToCopyFor(*computation, context)) {
      total = SaturatingAdd(total, cost);
      if (total <= limit) continue;
      return ErrorAt(*site.instruction, "flattening would create more than ", limit,
                     " instructions; raise the limit with flatten-call-graph{max_instructions=N}");
    }
  }
  return absl::OkStatus();
}

Computation* GiveOwnCopy(CallSite site) {
  Computation* copy = CloneComputation(*site.instruction->callee(site.slot));
  site.instruction->SetCallee(site.slot, copy);
  return copy;
}

// Copies all that the copies in `pending` call, and empties it.
void CopySubtrees(std::vector<Computation*>& pending, const PassContext& context) {
  while (!pending.empty()) {
    const Computation* copy = pending.back();
    pending.pop_back();
    for (Instruction* instruction : copy->instructions()) {
      if (instruction->is_opaque()) continue;
      for (uint32_t slot = 0; slot < instruction->callees().size(); ++slot) {
        if (!context.Includes(*instruction->callee(slot))) continue;
        pending.push_back(GiveOwnCopy({instruction, slot}));
      }
    }
  }
}

PassResult RunFlattenCallGraph(Module& module, const PassContext& context,
                               const FlattenOptions& options) {
  const auto is_shared = [](const Computation* c) { return c->call_sites().size() > 1; };
  if (std::ranges::none_of(module.computations(), is_shared)) return false;

  const std::vector<Computation*> order = CalleesFirstOrder(module);
  HLO_RETURN_IF_ERROR(CheckFlattenedSize(module, order, context, options.max_instructions));
  bool changed = false;
  std::vector<Computation*> pending;
  for (const Computation* computation : order) {
    const std::vector<CallSite> sites = FindSitesToCopyFor(*computation, context);
    for (size_t i = 0; i < sites.size(); ++i) {
      pending.push_back(GiveOwnCopy(sites[i]));
      if (i + 1 == sites.size() || sites[i + 1].instruction != sites[i].instruction) {
        CopySubtrees(pending, context);
      }
      changed = true;
    }
  }
  return changed;
}

}  // namespace

PassInfo DescribeFlattenCallGraph() {
  return DescribePass<FlattenOptions>("flatten-call-graph",
                                      "Gives each use of a computation its own copy.",
                                      RunFlattenCallGraph,
                                      {{"max_instructions", &FlattenOptions::max_instructions,
                                        "Refuse to create more instructions than this.", "100000"}})
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
