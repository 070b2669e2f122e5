// Replaces each fusion, of any kind, by copies of the instructions in it, and removes its
// computation. Of the fusion's own attributes only the origin and the control edges pass over.

#include "passes/calls/defuser.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "lib/ir/walk.h"
#include "lib/rewrite/clone.h"
#include "lib/rewrite/growth.h"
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
      return from_outside_ ? CloneWithCallees(original, operands, original.callees(), parent)
                           : CloneInstruction(original, operands, parent);
    });
    TakeOver(fusion, splice.Result());
    if (fused.call_sites().empty()) module_.RemoveComputation(&fused);
  }

  void TurnIntoCall(Instruction& fusion) {
    Builder builder(*fusion.parent());
    builder.BuildFor(&fusion);
    const InstructionSpan operands = fusion.operands().first(fusion.callee()->parameter_count());
    TakeOver(fusion, builder.Add({Opcode::kCall, fusion.shape(), operands, {}, fusion.callees()}));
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
