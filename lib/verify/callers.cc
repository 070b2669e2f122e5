// What callers demand of their callees and their own attributes, beyond shapes.

#include <algorithm>
#include <optional>
#include <string_view>

#include "absl/strings/numbers.h"
#include "lib/infer/inference.h"
#include "lib/verify/checks.h"

namespace hlo {
namespace {

void CheckThread(const Instruction& caller, const Computation* callee, std::string_view thread,
                 Faults& faults) {
  if (callee->execution_thread() == thread) return;
  faults.Add(caller, "needs {} to have the execution thread {}, but it has {}", callee,
             ToString(Quoted{thread}), ToString(Quoted{callee->execution_thread()}));
}

bool IsPartOfTransferGroup(const Instruction* instruction) {
  switch (instruction->opcode()) {
    case Opcode::kBitcast:
    case Opcode::kParameter:
    case Opcode::kRecv:
    case Opcode::kSend:
    case Opcode::kTuple:
      return true;
    default:
      return false;
  }
}

}  // namespace

void CheckFusion(const Instruction& fusion, Faults& faults) {
  const Computation* fused = fusion.callee();
  if (fused->is_entry()) return faults.Add(fusion, "cannot call the entry computation {}", fused);
  if (const Instruction* owner = fused->fusion(); owner != &fusion) {
    return faults.Add(fusion, "needs a computation of its own, but {} calls {} too", Cited{owner},
                      fused);
  }
  if (const Instruction* root = fused->root(); root->user_count() != 0) {
    return faults.Add(fusion, "needs a root without users, but {} uses {}", Cited{root->users()[0]},
                      Cited{root});
  }
  for (const Instruction* instruction : fused->instructions()) {
    if (!instruction->is_dead() || instruction->HasOwnSideEffect()) continue;
    return faults.Add(fusion, "needs everything inside it to be used, but {} is not",
                      Cited{instruction});
  }
}

void CheckComposite(const Instruction& call, Faults& faults) {
  if (!call.Get(attr::kIsComposite)) return;
  if (call.FrontendAttribute("composite.name").value_or("").empty()) {
    return faults.Add(call, "is a composite, and so needs the frontend attribute composite.name");
  }
  if (call.FrontendAttribute("composite.attributes") == "") {
    return faults.Add(call, "has empty composite.attributes; leave them out instead");
  }
  const std::string_view text = call.FrontendAttribute("composite.version").value_or("0");
  if (int64_t version = 0; !absl::SimpleAtoi({text.data(), text.size()}, &version) || version < 0) {
    faults.Add(call, "needs a composite.version that is an integer of 0 or more, but has {}",
               ToString(Quoted{text}));
  }
}

void CheckCalleeThreads(const Instruction& caller, Faults& faults) {
  for (const Computation* callee : caller.callees()) {
    CheckThread(caller, callee, caller.parent()->execution_thread(), faults);
  }
}

void CheckWrappedComputation(const Instruction& start, Faults& faults) {
  const Computation* wrapped = start.callee();
  if (const Instruction* owner = wrapped->fusion()) {
    return faults.Add(start, "needs a computation of its own, but {} calls {} too", Cited{owner},
                      wrapped);
  }
  CheckThread(
      start, wrapped,
      start.Has(attr::kAsyncExecutionThread) ? start.Get(attr::kAsyncExecutionThread) : kMainThread,
      faults);
  const LiveRange<Instruction> contents = wrapped->instructions();
  if (wrapped->execution_thread() != kMainThread || start.FrontendAttribute("_collectives_group") ||
      std::all_of(contents.begin(), contents.end(), IsPartOfTransferGroup)) {
    return;
  }
  for (const Instruction* instruction : contents) {
    if (instruction->is_root() || instruction->Is(Opcode::kParameter) ||
        instruction->Is(Opcode::kGetTupleElement)) {
      continue;
    }
    return faults.Add(start, "needs {} to hold one operation, but it has {} besides its root",
                      wrapped, Cited{instruction});
  }
}

void CheckOperandAliases(const Instruction& caller, Faults& faults) {
  // Those of a start may be bound later.
  const InstructionSpan operands =
      caller.Is(Opcode::kAsyncStart) ? caller.callee()->parameters() : caller.operands();
  for (const OperandAlias& alias : caller.Get(attr::kOutputToOperandAliasing)) {
    if (!InRange(alias.operand, std::ssize(operands))) {
      return faults.Add(caller, "aliases operand {}, but has {}", alias.operand,
                        Counted(std::ssize(operands), "operand"));
    }
    const Instruction* operand = operands[alias.operand];
    const Shape input = operand->shape().Subshape(alias.operand_index);
    const Shape output = caller.shape().Subshape(alias.output_index);
    if (!input || !output) {
      return faults.Add(caller, "aliases index {} of {}, but there is no such index",
                        input ? alias.output_index : alias.operand_index,
                        input ? &caller : operand);
    }
    // Pin and Unpin alias an array with its buffer.
    const bool exempt = caller.Is(Opcode::kCustomCall) &&
                        (caller.FrontendAttribute("xla_skip_custom_call_alias_shape_check") ||
                         MakesOrEndsBuffer(caller));
    if (!exempt && !Compatible(input, output)) {
      return faults.Add(caller,
                        "needs aliased values of one shape, but gives {} in place of {} from {}",
                        output, input, Cited{operand});
    }
  }
}

void CheckContextAliases(const Instruction& update, Faults& faults) {
  const auto is_in_context = [](const ShapeIndex& index) {
    return !index.empty() && index[0] == 2;
  };
  for (const OperandAlias& alias : update.Get(attr::kOutputToOperandAliasing)) {
    if (alias.operand != 0 || !is_in_context(alias.output_index) ||
        !is_in_context(alias.operand_index)) {
      return faults.Add(update, "may alias only its element 2 with that of operand 0");
    }
  }
  CheckOperandAliases(update, faults);
}

}  // namespace hlo
