// Removes tuples that are only taken apart again, or that only put another back together:
//
//   get-tuple-element(tuple(a, b), 1)                          ->  b
//   tuple(get-tuple-element(t, 0), get-tuple-element(t, 1))    ->  t

#include <algorithm>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "lib/ir/walk.h"
#include "lib/rewrite/rewriter.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

struct TupleSimplifierOptions {
  bool exclude_entry_computation = false;
};

bool IsPlain(const Instruction& instruction, Opcode opcode) {
  return instruction.Is(opcode) && !instruction.is_opaque();
}

// The tuple whose elements `tuple` holds in order; null if there is none.
Instruction* FindReassembledTuple(const Instruction& tuple) {
  if (tuple.has_control_edges()) return nullptr;
  Instruction* whole = nullptr;
  for (int64_t i = 0; i < tuple.operand_count(); ++i) {
    const Instruction& element = *tuple.operand(i);
    if (!IsPlain(element, Opcode::kGetTupleElement) || element.Get(attr::kIndex) != i) {
      return nullptr;
    }
    if (i > 0 && element.operand(0) != whole) return nullptr;
    whole = element.operand(0);
  }
  return whole;
}

// The value that `read` takes out of nested tuples; null if it is not at hand.
Instruction* FindPackedValue(Instruction& read) {
  absl::InlinedVector<int64_t, 4> path;
  Instruction* value = &read;
  for (; IsPlain(*value, Opcode::kGetTupleElement); value = value->operand(0)) {
    path.push_back(value->Get(attr::kIndex));
  }
  for (; !path.empty(); path.pop_back()) {
    if (!IsPlain(*value, Opcode::kTuple)) return nullptr;
    value = value->operand(path.back());
  }
  return value;
}

// Null if neither rule applies.
Instruction* FindTupleShortcut(Instruction& instruction) {
  Instruction* shortcut = nullptr;
  if (IsPlain(instruction, Opcode::kTuple)) shortcut = FindReassembledTuple(instruction);
  if (IsPlain(instruction, Opcode::kGetTupleElement)) shortcut = FindPackedValue(instruction);
  return shortcut != nullptr && Compatible(shortcut->shape(), instruction.shape()) ? shortcut
                                                                                   : nullptr;
}

bool SimplifyTuples(Computation& computation, SideEffects& effects) {
  const auto has_shortcut = [](Instruction* instruction) {
    return FindTupleShortcut(*instruction) != nullptr;
  };
  if (!computation.MayHave(Opcode::kGetTupleElement)) return false;
  if (std::ranges::none_of(computation.instructions(), has_shortcut)) return false;

  Rewriter rewriter(computation, effects);
  bool changed = false;
  for (Instruction* instruction : PostOrder(computation)) {
    if (instruction->is_removed()) continue;
    if (Instruction* shortcut = FindTupleShortcut(*instruction)) {
      const bool relay = instruction->Is(Opcode::kGetTupleElement);
      changed |= rewriter.Replace(instruction, shortcut, {.sharding_safe = true, .relay = relay});
    }
  }
  return changed;
}

PassResult RunTupleSimplifier(Module& module, const PassContext& context,
                              const TupleSimplifierOptions& options) {
  SideEffects effects;
  bool changed = false;
  for (Computation* computation : module.computations()) {
    if (options.exclude_entry_computation && computation->is_entry()) continue;
    if (context.Includes(*computation)) changed |= SimplifyTuples(*computation, effects);
  }
  return changed;
}

}  // namespace

PassInfo DescribeTupleSimplifier() {
  return DescribePass<TupleSimplifierOptions>(
             "tuple-simplifier", "Cancels tuples against the get-tuple-elements around them.",
             RunTupleSimplifier,
             {{"exclude_entry_computation", &TupleSimplifierOptions::exclude_entry_computation,
               "Leave the entry computation as it is."}})
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
