// Replaces each fusion, of any kind, by copies of the instructions in it, and removes its
// computation. They inherit its sharding, frontend attributes, origin and control edges.

#include "passes/calls/defuser.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "lib/ir/walk.h"
#include "lib/rewrite/clone.h"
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

class Defuser {
 public:
  explicit Defuser(Module& module) : module_(module) {}

  // `fused` is in call-graph order.
  void Run(std::vector<Computation*> fused) {
    from_outside_ = NestsTooDeeply(module_, fused);
    if (from_outside_) std::ranges::reverse(fused);
    for (const Computation* computation : fused) {
      Instruction& fusion = *computation->fusion();
      if (FitsWhereItStands(fusion)) {
        Unpack(fusion);
      } else {
        TurnIntoCall(fusion);
      }
    }
  }

 private:
  void Unpack(Instruction& fusion) {
    Computation& fused = *fusion.callee();
    Computation& parent = *fusion.parent();
    const std::vector<Instruction*> order = PostOrder(fused);
    Splice splice(fusion, order, effects_);
    splice.Copy([&](const Instruction& original, InstructionSpan operands) {
      // From the outside, a copy takes over the callees of its original, which is about to go.
      Instruction* copy = from_outside_
                              ? CloneWithCallees(original, operands, original.callees(), parent)
                              : CloneInstruction(original, operands, parent);
      InheritFromFusion(fusion, *copy, original.is_root());
      return copy;
    });
    Instruction* result = splice.Result();
    // An operand is not this fusion's to annotate.
    const bool is_placed = fusion.sharding() || fusion.annotations().frontend_attributes;
    if (is_placed && fused.root()->Is(Opcode::kParameter)) {
      result = AddHeir(fusion, {Opcode::kCopy, fusion.shape(), {result}});
    }
    TakeOver(fusion, result);
    if (fused.call_sites().empty()) module_.RemoveComputation(&fused);
  }

  void TurnIntoCall(Instruction& fusion) {
    const InstructionSpan operands = fusion.operands().first(fusion.callee()->parameter_count());
    TakeOver(fusion,
             AddHeir(fusion, {Opcode::kCall, fusion.shape(), operands, {}, fusion.callees()}));
  }

  static Instruction* AddHeir(const Instruction& fusion, const Operation& operation) {
    Builder builder(*fusion.parent());
    builder.BuildFor(&fusion);
    Instruction* heir = builder.Add(operation);
    InheritFromFusion(fusion, *heir, /*is_result=*/true);
    return heir;
  }

  void TakeOver(Instruction& fusion, Instruction* result) {
    Rewriter rewriter(*fusion.parent(), effects_);
    rewriter.RelayControlEdges(&fusion, result);
    rewriter.Redirect(&fusion, result);
    rewriter.Remove(&fusion);
  }

  Module& module_;
  SideEffects effects_;
  bool from_outside_ = false;
};

}  // namespace

PassResult RunDefuser(Module& module, const PassContext& context) {
  const auto is_to_be_unpacked = [&](const Computation* computation) {
    return computation->is_fused() && context.Includes(*computation) &&
           !computation->fusion()->is_opaque();
  };
  const LiveRange<Computation> all = module.computations();
  if (std::none_of(all.begin(), all.end(), is_to_be_unpacked)) return false;

  std::vector<Computation*> fused = CallGraphOrder(module);
  std::erase_if(fused, std::not_fn(is_to_be_unpacked));
  Defuser(module).Run(std::move(fused));
  return true;
}

PassInfo DescribeDefuser() {
  PassInfo info =
      DescribePass("defuser", "Replaces fusions by the instructions in them.", RunDefuser)
          .Keeping(Keeps::kValue);
  info.short_name = "defuse";
  return info;
}

}  // namespace hlo
