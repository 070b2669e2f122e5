#include "lib/analysis/run_time_sizes.h"

#include <algorithm>

#include "lib/infer/infer.h"

namespace hlo {
namespace {

bool HasOrSetsSize(const Instruction& x) {
  return x.shape().is_dynamic() || x.Is(Opcode::kSetDimensionSize) || x.Is(Opcode::kDynamicReshape);
}

// Whether a value of the shape `from` has a mark that `to` lacks.
bool LosesMark(Shape from, Shape to) {
  const auto keeps = [](Shape a, Shape b) { return !LosesMark(a, b); };
  return from.is_dynamic() && ((from.dynamic_mask() & ~to.dynamic_mask()) != 0 ||
                               !std::ranges::equal(from.elements(), to.elements(), keeps));
}

bool CalleeLosesMark(const Instruction& x, int64_t slot) {
  const bool is_loop = x.Is(Opcode::kWhile);
  const int64_t first = x.Is(Opcode::kConditional) ? slot + 1 : 0;
  return std::ranges::any_of(x.callee(slot)->parameters(), [&](const Instruction* parameter) {
    const int64_t i = first + parameter->parameter_number();
    const Shape shape = parameter->shape();
    return !shape.is_scalar() && i < x.operand_count() &&
           (LosesMark(x.operand(i)->shape(), shape) ||
            (is_loop && LosesMark(x.while_body()->root()->shape(), shape)));
  });
}

// Whether the shape of `x`, or of a parameter of its callees, lacks a mark that it should have.
bool DropsMark(const Instruction& x) {
  for (int64_t slot = 0; slot < std::ssize(x.callees()); ++slot) {
    if (CalleeLosesMark(x, slot) || LosesMark(x.callee(slot)->root()->shape(), x.shape()))
      return true;
  }
  const auto is_marked = [](const Instruction* operand) { return operand->shape().is_dynamic(); };
  if (std::ranges::none_of(x.operands(), is_marked) || x.shape().is_scalar()) return false;
  // These two are given their shapes, so that inference shows nothing.
  if (x.Is(Opcode::kReshape) || x.Is(Opcode::kBroadcast)) return !x.shape().is_dynamic();
  const absl::StatusOr<Shape> inferred = InferShape(x.operation());
  return !inferred.ok() || LosesMark(*inferred, x.shape());
}

std::vector<const Instruction*> SourcesOfRunTimeSizes(const Module& module,
                                                      RunTimeSizes::Which which) {
  std::vector<const Instruction*> sources;
  for (const Computation* computation : module.computations()) {
    for (const Instruction* x : computation->instructions()) {
      if (which == RunTimeSizes::Which::kAll ? HasOrSetsSize(*x) : DropsMark(*x))
        sources.push_back(x);
    }
  }
  return sources;
}

}  // namespace

bool MayGiveRunTimeSize(const Computation* computation) {
  return computation->may_have_dynamic_shape() || computation->MayHave(Opcode::kSetDimensionSize) ||
         computation->MayHave(Opcode::kDynamicReshape);
}

RunTimeSizes::RunTimeSizes(const Module& module, Which which) {
  if (std::ranges::none_of(module.computations(), MayGiveRunTimeSize)) return;
  std::vector<const Instruction*> pending = SourcesOfRunTimeSizes(module, which);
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
