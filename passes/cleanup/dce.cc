// Removes dead instructions, unread outputs of fusions, and computations that the entry does not
// reach. Callers are cleaned before their callees, so that what they no longer call is skipped.

#include "passes/cleanup/dce.h"

#include <algorithm>
#include <vector>

#include "lib/rewrite/editor.h"
#include "passes/cleanup/fusion_outputs.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

bool IsCustomCallTo(const Instruction& instruction, std::string_view target) {
  return instruction.Is(Opcode::kCustomCall) && instruction.Get(attr::kCustomCallTarget) == target;
}

// A dead `Sharding` call still says how its operand is to be sharded.
bool AnnotatesLiveValue(const Instruction& instruction) {
  if (!IsCustomCallTo(instruction, "Sharding") || instruction.operand_count() == 0) return false;
  const Instruction& value = *instruction.operand(0);
  return value.is_root() || value.Is(Opcode::kParameter) || value.user_count() > 1;
}

bool IsUnconstrainedCollective(const Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::kAllGather:
    case Opcode::kAllReduce:
    case Opcode::kAllToAll:
    case Opcode::kCollectiveBroadcast:
    case Opcode::kReduceScatter:
      return !instruction.Get(attr::kConstrainLayout) && !instruction.is_opaque();
    default:
      return false;
  }
}

bool IsLoopOfCollectives(const Instruction& loop, SideEffects& effects) {
  if (!loop.Is(Opcode::kWhile)) return false;
  for (const Computation* callee : loop.callees()) {
    for (const Instruction* instruction : callee->instructions()) {
      if (effects.Has(*instruction) && !IsUnconstrainedCollective(*instruction)) return false;
    }
  }
  return true;
}

bool MayRemove(const Instruction& dead, SideEffects& effects, const DceOptions& options) {
  if (dead.Is(Opcode::kParameter)) return false;
  if (AnnotatesLiveValue(dead) && !dead.parent()->is_fused()) return false;
  if (!effects.Has(dead)) return true;
  if (IsCustomCallTo(dead, "tpu_custom_call")) {
    return dead.FrontendAttribute("xla_allow_dce_side_effecting_op") == "true";
  }
  return options.remove_cross_partition_collective_ops &&
         (IsUnconstrainedCollective(dead) || IsLoopOfCollectives(dead, effects));
}

void RemoveDeadInstructions(Computation& computation, Editor& editor, const DceOptions& options) {
  if (computation.is_fused()) DropUnreadOutputs(*computation.fusion(), editor);
  std::vector<Instruction*> dead;
  for (Instruction* i : computation.instructions()) {
    if (i->is_dead() && MayRemove(*i, editor.effects(), options)) dead.push_back(i);
  }
  const PruneOptions prune = {.call_parameters = options.use_call_analysis};
  for (Instruction* instruction : dead) editor.Prune(*instruction, prune);
  if (computation.is_fused() || options.use_call_analysis) {
    editor.NoteChange(PruneParameters(computation, editor.effects(), prune));
  }
}

// Starts from the entry, and then from whatever is on a thread that must be left alone. A
// computation's callees are looked up after its visit. Returns what was reached, by id.
std::vector<bool> VisitReachable(const Editor& editor,
                                 absl::FunctionRef<void(Computation&)> visit) {
  std::vector<bool> reached(editor.module().id_bound());
  std::vector<Computation*> stack;
  const auto reach = [&](Computation* computation) {
    if (reached[computation->id()]) return;
    reached[computation->id()] = true;
    stack.push_back(computation);
  };
  const auto visit_from = [&](Computation* start) {
    reach(start);
    while (!stack.empty()) {
      Computation& computation = *stack.back();
      stack.pop_back();
      if (editor.IsOnChosenThread(computation)) visit(computation);
      for (const Instruction* instruction : computation.CallingInstructions()) {
        std::ranges::for_each(instruction->callees(), reach);
      }
    }
  };
  visit_from(editor.module().entry());
  for (Computation* computation : editor.module().computations()) {
    if (!editor.IsOnChosenThread(*computation)) visit_from(computation);
  }
  return reached;
}

}  // namespace

void EliminateDeadCode(Editor& editor, const DceOptions& options) {
  std::vector<bool> reached =
      VisitReachable(editor, [&](Computation& c) { RemoveDeadInstructions(c, editor, options); });
  // Dropping a parameter can remove a caller of something that had been reached already.
  if (options.use_call_analysis) reached = VisitReachable(editor, [](Computation&) {});
  for (Computation* computation : editor.module().computations()) {
    if (!reached[computation->id()]) editor.Remove(*computation);
  }
}

PassResult RunDce(Module& module, const PassContext& context, const DceOptions& options) {
  Editor editor(module, context);
  EliminateDeadCode(editor, options);
  return editor.Finish();
}

PassInfo DescribeDce() {
  return DescribePass<DceOptions>(
             "dce",
             "Removes dead instructions, unread outputs of fusions and uncalled computations.",
             RunDce,
             {{"remove_cross_partition_collective_ops",
               &DceOptions::remove_cross_partition_collective_ops,
               "Also remove dead collectives that have a channel."},
              {"use_call_analysis", &DceOptions::use_call_analysis,
               "Also remove the unused parameters of called computations."}})
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
