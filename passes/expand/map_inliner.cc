// Replaces a `map` whose function is a single operation by that operation on whole arrays:
//
//   map(x, y), to_apply={a, b -> maximum(b, a)}   ->   maximum(y, x)

#include <algorithm>
#include <vector>

#include "lib/analysis/conventions.h"
#include "lib/rewrite/editor.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

bool IsInlinableMap(const Instruction& map) {
  const Instruction& root = *map.callee()->root();
  const bool works_on_arrays = IsElementwise(root.opcode()) || root.Is(Opcode::kParameter) ||
                               root.Is(Opcode::kConstant) || root.Is(Opcode::kReshape) ||
                               root.Is(Opcode::kBitcastConvert);
  // The map rounds an operand to the precision of its parameter.
  const auto is_operand = [&map](const Instruction* i) {
    return i->Is(Opcode::kParameter) &&
           i->element_type() == map.operand(i->parameter_number())->element_type();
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
  Instruction* applied = ApplyToArrays(map, rewriter);
  if (!rewriter.CanReplace(map, *applied)) {
    rewriter.DiscardUnused();
    return false;
  }
  // As in XLA, an operand that the map only hands on inherits nothing from it.
  const bool inherits_nothing = map.callee()->root()->Is(Opcode::kParameter) &&
                                !map.has_control_edges() && !map.parent()->is_fused();
  if (!inherits_nothing) return rewriter.Replace(&map, applied);
  rewriter.Substitute(&map, applied);
  return true;
}

PassResult RunMapInliner(Module& module, const PassContext& context) {
  Editor editor(module, context);
  const Walk walk = {.opcodes = {Opcode::kMap}, .order = Walk::Order::kWalk, .fusions = true};
  editor.ForEach(walk, IsInlinableMap, [&editor](Instruction& map) {
    if (editor.HasRunTimeSize(map) && IgnoresAnOperand(map)) return;
    if (!StandsApart(map, editor.after_backend()))
      editor.NoteChange(InlineMap(map, editor.At(map)));
  });
  return editor.Finish();
}

}  // namespace

PassInfo DescribeMapInliner() {
  PassInfo info = DescribePass("map-inliner", "Replaces a map of one operation by that operation.",
                               RunMapInliner);
  info.short_name = "map-inline";
  return info;
}

}  // namespace hlo
