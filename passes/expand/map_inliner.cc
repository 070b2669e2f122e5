// Replaces a `map` whose function is a single operation by that operation on whole arrays:
//
//   map(x, y), to_apply={a, b -> maximum(b, a)}   ->   maximum(y, x)

#include <algorithm>
#include <vector>

#include "lib/analysis/conventions.h"
#include "lib/analysis/run_time_sizes.h"
#include "lib/ir/walk.h"
#include "lib/rewrite/rewriter.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

bool IsInlinableMap(const Instruction* map) {
  if (!map->Is(Opcode::kMap) || map->is_opaque()) return false;
  const Instruction& root = *map->callee()->root();
  const bool works_on_arrays = IsElementwise(root.opcode()) || root.Is(Opcode::kParameter) ||
                               root.Is(Opcode::kConstant) || root.Is(Opcode::kReshape) ||
                               root.Is(Opcode::kBitcastConvert);
  // The map rounds an operand to the precision of its parameter.
  const auto is_operand = [map](const Instruction* i) {
    return i->Is(Opcode::kParameter) &&
           i->element_type() == map->operand(i->parameter_number())->element_type();
  };
  return works_on_arrays && root.shape().is_scalar() &&
         (root.Is(Opcode::kParameter) ? is_operand(&root)
                                      : std::ranges::all_of(root.operands(), is_operand));
}

Instruction* ApplyToArrays(const Instruction& map, Rewriter& b) {
  const Instruction& root = *map.callee()->root();
  if (root.Is(Opcode::kParameter)) return map.operand(root.parameter_number());
  if (root.Is(Opcode::kConstant)) {
    return b.Broadcast(b.Variant(root, root.operation()), map.shape(), {});
  }
  std::vector<Instruction*> operands;
  for (const Instruction* parameter : root.operands()) {
    operands.push_back(map.operand(parameter->parameter_number()));
  }
  Instruction* applied = b.Clone(root, operands);
  if (!map.shape().is_scalar()) {
    // The sharding and the origin were those of one element.
    Annotations annotations = applied->annotations();
    annotations.sharding = {};
    annotations.origin = {};
    applied->set_annotations(annotations);
  }
  applied->set_shape(map.shape());
  return applied;
}

// A map has the least run-time sizes among its operands, also among those that it ignores.
bool IgnoresAnOperand(const Instruction& map) {
  return std::ranges::any_of(map.callee()->parameters(), [](const Instruction* parameter) {
    return !parameter->is_root() && std::ranges::none_of(parameter->users(), &Instruction::is_root);
  });
}

// Whether a map that hands on an operand is more than that operand, as a copy can be.
bool StandsApart(const Instruction& map, bool is_after_backend) {
  return map.callee()->root()->Is(Opcode::kParameter) &&
         (IsPinned(map) || (is_after_backend && !map.parent()->is_fused()));
}

bool InlineMap(Instruction& map, Rewriter& rewriter) {
  if (rewriter.effects().Has(map)) return false;
  rewriter.BuildFor(&map);
  Instruction* applied = ApplyToArrays(map, rewriter);
  if (!rewriter.CanReplace(map, *applied)) {
    rewriter.DiscardUnused();
    return false;
  }
  // As in XLA, an operand that the map only hands on inherits nothing from it.
  const bool inherits_nothing = map.callee()->root()->Is(Opcode::kParameter) &&
                                !map.has_control_edges() && !map.parent()->is_fused();
  if (!inherits_nothing) return rewriter.Replace(&map, applied);
  rewriter.Redirect(&map, applied);
  rewriter.Remove(&map);
  return true;
}

// Not an Expander, since maps are inlined in fused computations too.
PassResult RunMapInliner(Module& module, const PassContext& context) {
  const auto may_have_maps = [](const Computation* c) { return c->MayHave(Opcode::kMap); };
  if (std::ranges::none_of(module.computations(), may_have_maps)) return false;
  const RunTimeSizes sizes(module);
  const bool is_after_backend = IsAfterBackend(module);
  SideEffects effects;
  bool changed = false;
  for (Computation* computation : module.computations()) {
    if (computation->async_start() != nullptr || !context.Includes(*computation)) continue;
    if (std::ranges::none_of(computation->instructions(), IsInlinableMap)) continue;
    Rewriter rewriter(*computation, effects);
    for (Instruction* instruction : WalkOrder(*computation)) {
      if (instruction->is_removed() || !IsInlinableMap(instruction)) continue;
      if (sizes.Affect(*instruction) && IgnoresAnOperand(*instruction)) continue;
      if (StandsApart(*instruction, is_after_backend)) continue;
      changed |= InlineMap(*instruction, rewriter);
    }
  }
  return changed;
}

}  // namespace

PassInfo DescribeMapInliner() {
  PassInfo info = DescribePass("map-inliner", "Replaces a map of one operation by that operation.",
                               RunMapInliner);
  info.short_name = "map-inline";
  return info;
}

}  // namespace hlo
