// Replaces each fusion, of any kind, by copies of the instructions in it, and removes its
// computation. They inherit its sharding, frontend attributes, origin and control edges.

#include "passes/calls/defuser.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "lib/ir/walk.h"
#include "lib/rewrite/clone.h"
#include "lib/rewrite/editor.h"
#include "lib/rewrite/growth.h"
#include "lib/rewrite/inherit.h"
#include "lib/rewrite/splice.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// Besides its root, an async wrapper may hold only parameters and get-tuple-elements.
bool FitsWhereItStands(const Instruction& fusion) {
  const Instruction* start = fusion.parent()->async_start();
  if (start == nullptr || start->FrontendAttribute("_collectives_group")) return true;
  for (const Instruction* instruction : fusion.callee()->instructions()) {
    if (!instruction->is_root() && !instruction->Is(Opcode::kParameter) &&
        !instruction->Is(Opcode::kGetTupleElement)) {
      return false;
    }
  }
  return true;
}

bool NestsTooDeeply(const Module& module, ComputationSpan fused) {
  const std::vector<int64_t> costs = CloneCosts(module);
  int64_t from_inside = 0;
  int64_t from_outside = 0;
  for (const Computation* computation : fused) {
    from_inside = SaturatingAdd(from_inside, costs[computation->id()]);
    from_outside += computation->instruction_count();
  }
  return ShouldUnfoldFromOutside(from_inside, from_outside);
}

// Whether a step inside `fusion` can be spread over devices as its result is.
bool ShardingFitsStep(const Instruction& fusion, Shape step) {
  const Sharding::Kind kind = fusion.sharding()->kind;
  const bool cuts = kind == Sharding::Kind::kTiled || kind == Sharding::Kind::kNamed;
  return step.is_array() && fusion.shape().is_array() &&
         (!cuts || SameDimensions(step, fusion.shape()));
}

// The fusion's sharding is that of the result. In all else, what `heir` has comes first.
void InheritFromFusion(const Instruction& fusion, Instruction& heir, bool is_result) {
  if (heir.is_opaque()) return;
  if (fusion.sharding() && MayHaveSharding(heir, fusion.sharding()) &&
      (is_result || (!heir.sharding() && ShardingFitsStep(fusion, heir.shape())))) {
    heir.set_sharding(fusion.sharding());
  }
  if (!fusion.annotations().frontend_attributes) return;
  for (const auto& [key, value] : fusion.annotations().frontend_attributes->values) {
    const bool fits = is_result || key != "xla.sdy.sharding";
    if (fits && !heir.FrontendAttribute(key)) heir.SetFrontendAttribute(key, value);
  }
}

// Adds `operation` to stand for all of `fusion`.
Instruction* AddHeir(const Instruction& fusion, const Operation& operation, Editor& editor) {
  Instruction* heir = editor.At(fusion).Add(operation);
  InheritFromFusion(fusion, *heir, /*is_result=*/true);
  return heir;
}

Instruction* AddCall(const Instruction& fusion, Editor& editor) {
  const InstructionSpan operands = fusion.operands().first(fusion.callee()->parameter_count());
  return AddHeir(fusion, {Opcode::kCall, fusion.shape(), operands, {}, fusion.callees()}, editor);
}

// From the outside, a copy takes over the callees of its original, which is about to go.
Instruction* Unpack(Instruction& fusion, bool from_outside, Editor& editor) {
  Computation& parent = *fusion.parent();
  const std::vector<Instruction*> order = PostOrder(*fusion.callee());
  Splice splice(fusion, order, editor.effects());
  splice.Copy([&](const Instruction& original, InstructionSpan operands) {
    Instruction* copy = from_outside
                            ? CloneWithCallees(original, operands, original.callees(), parent)
                            : CloneInstruction(original, operands, parent);
    InheritFromFusion(fusion, *copy, original.is_root());
    return copy;
  });
  Instruction* result = splice.Result();
  // An operand is not this fusion's to annotate.
  const bool is_placed = fusion.sharding() || fusion.annotations().frontend_attributes;
  if (!is_placed || !fusion.callee()->root()->Is(Opcode::kParameter)) return result;
  return AddHeir(fusion, {Opcode::kCopy, fusion.shape(), {result}}, editor);
}

}  // namespace

PassResult RunDefuser(Module& module, const PassContext& context) {
  Editor editor(module, context);
  const auto stays = [&](const Computation* c) {
    return !c->is_fused() || !editor.IsOnChosenThread(*c) || c->fusion()->is_opaque();
  };
  if (std::ranges::all_of(module.computations(), stays)) return false;

  std::vector<Computation*> order = CallGraphOrder(module);
  std::erase_if(order, stays);
  const bool from_outside = NestsTooDeeply(module, order);
  if (from_outside) std::ranges::reverse(order);
  for (Computation* fused : order) {
    Instruction& fusion = *fused->fusion();
    Instruction* result =
        FitsWhereItStands(fusion) ? Unpack(fusion, from_outside, editor) : AddCall(fusion, editor);
    editor.In(*fusion.parent()).Substitute(&fusion, result);
    editor.NoteChange();
    if (fused->call_sites().empty()) editor.Remove(*fused);
  }
  return editor.Finish();
}

PassInfo DescribeDefuser() {
  PassInfo info =
      DescribePass("defuser", "Replaces fusions by the instructions in them.", RunDefuser)
          .Keeping(Keeps::kValue);
  info.short_name = "defuse";
  return info;
}

}  // namespace hlo
