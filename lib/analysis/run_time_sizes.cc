#include "lib/analysis/run_time_sizes.h"

namespace hlo {
namespace {

std::vector<const Instruction*> SourcesOfRunTimeSizes(const Module& module) {
  std::vector<const Instruction*> sources;
  for (const Computation* computation : module.computations()) {
    for (const Instruction* x : computation->instructions()) {
      if (x->shape().is_dynamic() || x->Is(Opcode::kSetDimensionSize) ||
          x->Is(Opcode::kDynamicReshape)) {
        sources.push_back(x);
      }
    }
  }
  return sources;
}

}  // namespace

RunTimeSizes::RunTimeSizes(const Module& module) {
  std::vector<const Instruction*> pending = SourcesOfRunTimeSizes(module);
  if (pending.empty()) return;
  affected_.resize(module.id_bound());
  for (const Computation* computation : module.computations()) {
    affected_[computation->id()].resize(computation->id_bound());
  }
  std::vector<bool> is_entered(module.id_bound());
  while (!pending.empty()) {
    const Instruction& x = *pending.back();
    pending.pop_back();
    if (!x.parent()->is_in_module() || Lookup(x)) continue;
    affected_[x.parent()->id()][x.id()] = true;
    pending.insert(pending.end(), x.users().begin(), x.users().end());
    if (x.is_root()) {
      for (const CallSite site : x.parent()->call_sites()) pending.push_back(site.instruction);
    }
    for (const Computation* callee : x.callees()) {
      if (is_entered[callee->id()]) continue;
      is_entered[callee->id()] = true;
      // A scalar brings no size along, so a shared reducer does not tie its callers together.
      for (const Instruction* parameter : callee->parameters()) {
        if (!parameter->shape().is_scalar()) pending.push_back(parameter);
      }
    }
  }
}

bool RunTimeSizes::Lookup(const Instruction& x) const {
  const Computation& computation = *x.parent();
  if (!computation.is_in_module() || computation.id() >= affected_.size()) return true;
  const std::vector<bool>& affected = affected_[computation.id()];
  return x.id() >= affected.size() || affected[x.id()];
}

}  // namespace hlo
