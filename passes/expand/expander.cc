// The base of passes that replace single instructions by expansions.

#include "passes/expand/expander.h"

#include <algorithm>
#include <vector>

#include "lib/ir/walk.h"

namespace hlo {
namespace {

bool MayHaveMatches(const Expander& expander, const Computation& computation) {
  const auto may_have = [&](Opcode opcode) { return computation.MayHave(opcode); };
  return !computation.is_fused() &&
         (expander.opcodes.empty() || std::ranges::any_of(expander.opcodes, may_have));
}

bool IsToBeExpanded(const Expander& expander, const Instruction& instruction) {
  return expander.matches(instruction) && !instruction.is_opaque() &&
         (!expander.filter || expander.filter(instruction));
}

// Puts `matches`, which are in creation order, into the expander's order.
void SortMatches(Expander::Order order, std::vector<Instruction*>& matches) {
  if (order == Expander::Order::kCreation || matches.size() < 2) return;
  const Computation& computation = *matches.front()->parent();
  std::vector<bool> is_match(computation.id_bound());
  for (const Instruction* match : matches) is_match[match->id()] = true;
  matches = order == Expander::Order::kPost ? PostOrder(computation) : WalkOrder(computation);
  std::erase_if(matches, [&](const Instruction* i) { return !is_match[i->id()]; });
}

// Moves `instruction` into a new computation behind a `caller`, which is a call or a fusion.
// Returns its copy there, or null if it cannot be replaced.
Instruction* Outline(Instruction& instruction, Opcode caller, Rewriter& rewriter) {
  Module& module = rewriter.module();
  Computation* callee =
      module.NewComputation(caller == Opcode::kFusion ? "fused_computation" : "expansion");
  callee->set_execution_thread(rewriter.computation().execution_thread());
  callee->set_location(instruction.location());
  Rewriter inner(*callee, rewriter.effects());
  inner.BuildFor(&instruction);
  std::vector<Instruction*> parameters;
  for (const Instruction* operand : instruction.operands()) {
    const int64_t number = static_cast<int64_t>(parameters.size());
    parameters.push_back(inner.Parameter(number, operand->shape(), StrCat("param_", number)));
  }
  Instruction* copy = inner.Clone(instruction, parameters);
  callee->set_root(copy);
  module.AddComputation(callee);

  rewriter.BuildFor(&instruction);
  Instruction* outlined =
      rewriter.Add({caller, instruction.shape(), instruction.operands(), {}, {callee}});
  if (rewriter.Replace(&instruction, outlined)) return copy;
  rewriter.DiscardUnused();
  module.RemoveComputation(callee);
  return nullptr;
}

PassResult ExpandInPlace(const Expander& expander, Instruction& instruction, Rewriter& rewriter) {
  rewriter.BuildFor(&instruction);
  Instruction* expansion = expander.expand(instruction, rewriter);
  HLO_RETURN_IF_ERROR(rewriter.status());
  if (expansion != nullptr) {
    if (!Compatible(instruction.shape(), expansion->shape())) {
      return ErrorAt(instruction, "the expansion of '", instruction.name(), "' is ",
                     expansion->shape(), ", but must be ", instruction.shape());
    }
    const ReplaceOptions options =
        expander.replace_options ? expander.replace_options(instruction) : ReplaceOptions();
    if (rewriter.Replace(&instruction, expansion, options)) return true;
  }
  rewriter.DiscardUnused();
  return false;
}

PassResult ExpandMatch(const Expander& expander, Instruction& instruction, Rewriter& rewriter) {
  const bool is_wrapped = rewriter.computation().async_start() != nullptr;
  if (!expander.use_fusion && !is_wrapped) return ExpandInPlace(expander, instruction, rewriter);

  Instruction* copy =
      Outline(instruction, expander.use_fusion ? Opcode::kFusion : Opcode::kCall, rewriter);
  if (copy == nullptr) return false;
  Rewriter inner(*copy->parent(), rewriter.effects());
  HLO_RETURN_IF_ERROR(ExpandInPlace(expander, *copy, inner).status());
  return true;
}

}  // namespace

PassResult Expander::Run(Module& module, const PassContext& context) const {
  std::vector<std::vector<Instruction*>> found;  // By computation id; empty until the first match.
  for (const Computation* computation : module.computations()) {
    if (!MayHaveMatches(*this, *computation) || !context.Includes(*computation)) continue;
    for (Instruction* instruction : computation->instructions()) {
      if (!IsToBeExpanded(*this, *instruction)) continue;
      found.resize(module.id_bound());
      found[computation->id()].push_back(instruction);
    }
  }
  if (found.empty()) return false;

  bool changed = false;
  SideEffects effects;
  for (Computation* computation : CalleesFirstOrder(module)) {
    std::vector<Instruction*>& instructions = found[computation->id()];
    if (instructions.empty()) continue;
    SortMatches(order, instructions);
    Rewriter rewriter(*computation, effects);
    for (Instruction* instruction : instructions) {
      if (instruction->is_removed()) continue;
      HLO_ASSIGN_OR_RETURN(const bool expanded, ExpandMatch(*this, *instruction, rewriter));
      changed |= expanded;
    }
  }
  return changed;
}

}  // namespace hlo
