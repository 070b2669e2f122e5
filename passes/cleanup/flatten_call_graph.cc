// Gives each use of a computation a copy of its own, so that the call graph becomes a tree.

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <vector>

#include "lib/ir/walk.h"
#include "lib/rewrite/clone.h"
#include "lib/rewrite/editor.h"
#include "lib/rewrite/growth.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

struct FlattenOptions {
  int64_t max_instructions = kDefaultMaxInstructions;
};

bool MayRetarget(const Instruction& caller, const Editor& editor) {
  return !caller.is_opaque() && editor.IsOnChosenThread(*caller.parent());
}

// The uses of `callee` that get a copy, in module and creation order.
std::vector<CallSite> FindSitesToCopyFor(const Computation& callee, const Editor& editor) {
  if (callee.call_sites().size() < 2 || !editor.IsOnChosenThread(callee)) return {};
  std::vector<CallSite> sites(callee.call_sites().begin(), callee.call_sites().end());
  std::ranges::sort(sites, {}, [](const CallSite& site) {
    return std::tuple(site.instruction->parent()->id(), site.instruction->id(), site.slot);
  });
  const bool is_needed_anyway = 0 < std::erase_if(sites, [&](const CallSite& site) {
                                  return !MayRetarget(*site.instruction, editor);
                                });
  // The first caller keeps the original, unless it names it twice.
  if (!is_needed_anyway && sites[0].instruction != sites[1].instruction) sites.erase(sites.begin());
  return sites;
}

// The result can be exponentially larger than the module, so its size is worked out first.
absl::Status CheckFlattenedSize(ComputationSpan callees_first, const Editor& editor,
                                int64_t limit) {
  std::vector<int64_t> tree_costs = CloneCosts(editor.module());
  int64_t total = 0;
  for (const Computation* computation : callees_first) {
    int64_t& cost = tree_costs[computation->id()];
    for (const Instruction* instruction : computation->instructions()) {
      if (instruction->is_opaque()) continue;
      for (const Computation* callee : instruction->callees()) {
        if (editor.IsOnChosenThread(*callee)) cost = SaturatingAdd(cost, tree_costs[callee->id()]);
      }
    }
    for (const CallSite& site : FindSitesToCopyFor(*computation, editor)) {
      total = SaturatingAdd(total, cost);
      if (total <= limit) continue;
      return ErrorAt(*site.instruction, "flattening would create more than ", limit,
                     " instructions; raise the limit with flatten-call-graph{max_instructions=N}");
    }
  }
  return absl::OkStatus();
}

Computation* GiveOwnCopy(CallSite site, Editor& editor) {
  Computation* copy = CloneComputation(*site.instruction->callee(site.slot));
  editor.SetCallee(site, *copy);
  return copy;
}

// Copies all that the copies in `pending` call, and empties it.
void CopySubtrees(std::vector<Computation*>& pending, Editor& editor) {
  while (!pending.empty()) {
    const Computation* copy = pending.back();
    pending.pop_back();
    for (Instruction* instruction : copy->instructions()) {
      if (instruction->is_opaque()) continue;
      for (uint32_t slot = 0; slot < instruction->callees().size(); ++slot) {
        if (!editor.IsOnChosenThread(*instruction->callee(slot))) continue;
        pending.push_back(GiveOwnCopy({instruction, slot}, editor));
      }
    }
  }
}

PassResult RunFlattenCallGraph(Module& module, const PassContext& context,
                               const FlattenOptions& options) {
  const auto is_shared = [](const Computation* c) { return c->call_sites().size() > 1; };
  if (std::ranges::none_of(module.computations(), is_shared)) return false;

  Editor editor(module, context);
  const std::vector<Computation*> order = CalleesFirstOrder(module);
  HLO_RETURN_IF_ERROR(CheckFlattenedSize(order, editor, options.max_instructions));
  std::vector<Computation*> pending;
  for (const Computation* computation : order) {
    const std::vector<CallSite> sites = FindSitesToCopyFor(*computation, editor);
    for (size_t i = 0; i < sites.size(); ++i) {
      pending.push_back(GiveOwnCopy(sites[i], editor));
      if (i + 1 == sites.size() || sites[i + 1].instruction != sites[i].instruction) {
        CopySubtrees(pending, editor);
      }
    }
  }
  return editor.Finish();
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
