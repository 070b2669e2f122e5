// Removes tuples that are only taken apart again, or that only put another back together:
//
//   get-tuple-element(tuple(a, b), 1)                          ->  b
//   tuple(get-tuple-element(t, 0), get-tuple-element(t, 1))    ->  t

#include <algorithm>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "lib/ir/walk.h"
#include "lib/rewrite/editor.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

struct TupleSimplifierOptions {
  bool exclude_entry_computation = false;
};

bool IsPlain(const Instruction& instruction, Opcode opcode) {
  return instruction.Is(opcode) && !instruction.is_opaque();
}

struct Shortcut {
  Instruction* value = nullptr;  // Null if there is none.
  bool skips_a_wait = false;     // Something on the way to it has a control predecessor.
};

bool Waits(const Instruction& step) { return !step.control_predecessors().empty(); }

// The tuple whose elements `tuple` holds in order.
Shortcut FindReassembledTuple(const Instruction& tuple) {
  if (tuple.has_control_edges()) return {};
  Shortcut whole;
  for (int64_t i = 0; i < tuple.operand_count(); ++i) {
    const Instruction& element = *tuple.operand(i);
    if (!IsPlain(element, Opcode::kGetTupleElement) || element.Get(attr::kIndex) != i) {
      return {};
    }
    if (i > 0 && element.operand(0) != whole.value) return {};
    whole.value = element.operand(0);
    whole.skips_a_wait |= Waits(element);
  }
  return whole;
}

// The value that `read` takes out of nested tuples, if it is at hand.
Shortcut FindPackedValue(Instruction& read) {
  bool skips_a_wait = false;
  absl::InlinedVector<int64_t, 4> path;
  Instruction* value = &read;
  for (; IsPlain(*value, Opcode::kGetTupleElement); value = value->operand(0)) {
    path.push_back(value->Get(attr::kIndex));
    skips_a_wait |= value != &read && Waits(*value);
  }
  for (; !path.empty(); path.pop_back()) {
    if (!IsPlain(*value, Opcode::kTuple)) return {};
    skips_a_wait |= Waits(*value);
    value = value->operand(path.back());
  }
  return {value, skips_a_wait};
}

Shortcut FindTupleShortcut(Instruction* x) {
  Shortcut shortcut;
  if (IsPlain(*x, Opcode::kTuple)) shortcut = FindReassembledTuple(*x);
  if (IsPlain(*x, Opcode::kGetTupleElement)) shortcut = FindPackedValue(*x);
  const bool fits = shortcut.value != nullptr && Compatible(shortcut.value->shape(), x->shape());
  return fits ? shortcut : Shortcut();
}

bool HasTupleShortcut(Instruction* x) { return FindTupleShortcut(x).value != nullptr; }

PassResult RunTupleSimplifier(Module& module, const PassContext& context,
                              const TupleSimplifierOptions& options) {
  Editor editor(module, context);
  editor.ForEachComputation(Walk::Everywhere({Opcode::kGetTupleElement}), [&](Computation& c) {
    if (options.exclude_entry_computation && c.is_entry()) return;
    const auto has_shortcut = [&](Opcode opcode) {
      return std::ranges::any_of(c.InstructionsWith(opcode), HasTupleShortcut);
    };
    if (!has_shortcut(Opcode::kGetTupleElement) && !has_shortcut(Opcode::kTuple)) return;
    for (Instruction* instruction : PostOrder(c)) {
      if (instruction->is_removed()) continue;
      const auto [shortcut, skips_a_wait] = FindTupleShortcut(instruction);
      if (shortcut == nullptr) continue;
      if (skips_a_wait && (editor.effects().Has(c) || editor.after_backend())) continue;
      if (shortcut->shape() != instruction->shape() && editor.after_backend()) continue;
      const bool relay = instruction->Is(Opcode::kGetTupleElement);
      editor.ReplaceAsIs(*instruction, shortcut, {.sharding_safe = true, .relay = relay});
    }
  });
  return editor.Finish();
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
