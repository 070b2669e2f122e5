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
Instruction* FindTupleShortcut(Instruction* x) {
  Instruction* shortcut = nullptr;
  if (IsPlain(*x, Opcode::kTuple)) shortcut = FindReassembledTuple(*x);
  if (IsPlain(*x, Opcode::kGetTupleElement)) shortcut = FindPackedValue(*x);
  return shortcut != nullptr && Compatible(shortcut->shape(), x->shape()) ? shortcut : nullptr;
}

PassResult RunTupleSimplifier(Module& module, const PassContext& context,
                              const TupleSimplifierOptions& options) {
  Editor editor(module, context);
  editor.ForEachComputation(Walk::Everywhere({Opcode::kGetTupleElement}), [&](Computation& c) {
    if (options.exclude_entry_computation && c.is_entry()) return;
    const auto has_shortcut = [&](Opcode opcode) {
      return std::ranges::any_of(c.InstructionsWith(opcode), FindTupleShortcut);
    };
    if (!has_shortcut(Opcode::kGetTupleElement) && !has_shortcut(Opcode::kTuple)) return;
    for (Instruction* instruction : PostOrder(c)) {
      Instruction* shortcut = instruction->is_removed() ? nullptr : FindTupleShortcut(instruction);
      if (shortcut == nullptr) continue;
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
