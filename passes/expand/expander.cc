// The base of passes that replace single instructions by expansions.

#include "passes/expand/expander.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "lib/analysis/run_time_sizes.h"
#include "lib/analysis/target.h"

namespace hlo {
namespace {

// Moves `instruction` into a new computation behind a `caller`, which is a call or a fusion.
// Returns its copy there, or null if it cannot be replaced.
Instruction* Outline(Instruction& instruction, Opcode caller, Editor& editor) {
  Module& module = editor.module();
  Computation* callee =
      module.NewComputation(caller == Opcode::kFusion ? "fused_computation" : "expansion");
  callee->set_execution_thread(instruction.parent()->execution_thread());
  callee->set_location(instruction.location());
  Rewriter& inner = editor.In(*callee);
  inner.BuildFor(&instruction);
  std::vector<Instruction*> parameters;
  for (const Instruction* operand : instruction.operands()) {
    const int64_t number = static_cast<int64_t>(parameters.size());
    parameters.push_back(inner.Parameter(number, operand->shape(), StrCat("param_", number)));
  }
  Instruction* copy = inner.Clone(instruction, parameters);
  callee->set_root(copy);
  module.AddComputation(callee);

  Rewriter& rewriter = editor.At(instruction);
  Instruction* outlined =
      rewriter.Add({caller, instruction.shape(), instruction.operands(), {}, {callee}});
  if (editor.NoteChange(rewriter.Replace(&instruction, outlined))) return copy;
  rewriter.DiscardUnused();
  module.RemoveComputation(callee);
  return nullptr;
}

void BuildExpansion(const Expander& expander, Instruction& instruction, ReplaceOptions options,
                    Editor& editor) {
  Rewriter& rewriter = editor.At(instruction);
  Instruction* expansion = expander.expand(instruction, rewriter);
  if (expansion != nullptr && !Compatible(instruction.shape(), expansion->shape())) {
    editor.Check(ErrorAt(instruction, "the expansion of '", instruction.name(), "' is ",
                         expansion->shape(), ", but must be ", instruction.shape()));
  }
  const bool replaced =
      expansion != nullptr && editor.ok() && rewriter.Replace(&instruction, expansion, options);
  if (!editor.NoteChange(replaced)) rewriter.DiscardUnused();
}

// A value is written for the bounds of its operands, which only elementwise work can ignore.
Value LowerIfStatic(const Expander& expander, Instruction& instruction, Editor& editor) {
  if (IsElementwise(instruction.opcode()) || !editor.HasRunTimeSize(instruction)) {
    return expander.lower(instruction);
  }
  const auto is_unbounded = [](const Instruction* x) { return x->shape().is_unbounded(); };
  const bool may_ask =
      !is_unbounded(&instruction) && std::ranges::none_of(instruction.operands(), is_unbounded);
  if (may_ask && expander.lower(instruction).is_null()) return {};
  return Unsupported("it has a size that is only known at run time");
}

void ExpandMatch(const Expander& expander, Instruction& match, Editor& editor) {
  Value value = expander.lower ? LowerIfStatic(expander, match, editor) : Value();
  if (expander.lower && value.is_null()) return;
  Instruction* instruction = &match;
  if (value.ok() && (expander.use_fusion || match.parent()->async_start() != nullptr)) {
    instruction = Outline(match, expander.use_fusion ? Opcode::kFusion : Opcode::kCall, editor);
    if (instruction == nullptr) return;
    if (expander.lower) value = expander.lower(*instruction);
  }
  const ReplaceOptions options =
      expander.replace_options ? expander.replace_options(*instruction) : ReplaceOptions();
  if (expander.lower) {
    editor.Replace(*instruction, value, options);
  } else {
    BuildExpansion(expander, *instruction, options, editor);
  }
}

// `unmarked` is made on first use. It counts what is newer than itself, so the match is asked too.
bool HasUnmarkedOperand(const Instruction& match, std::optional<RunTimeSizes>& unmarked,
                        Editor& editor) {
  if (!editor.HasRunTimeSize(match)) return false;
  if (!unmarked) unmarked.emplace(editor.module(), RunTimeSizes::Which::kUnmarked);
  const auto is_unmarked = [&](const Instruction* x) { return unmarked->Affect(*x); };
  return is_unmarked(&match) && std::ranges::any_of(match.operands(), is_unmarked);
}

}  // namespace

PassResult Expander::Run(Module& module, const PassContext& context) const {
  const Walk walk = {opcodes, order, enter_fusions, /*async_wrappers=*/true};
  Editor editor(module, context);
  std::optional<RunTimeSizes> unmarked;
  const auto is_wanted = [&](const Instruction& i) {
    if (context.target != nullptr && context.target->HasOperation(i)) return false;
    return (!matches || matches(i)) && (!filter || filter(i));
  };
  editor.ForEach(walk, is_wanted, [&](Instruction& match) {
    if (reads_marks && HasUnmarkedOperand(match, unmarked, editor)) {
      editor.Decline(match, "it may have a run-time size that its shapes do not show");
    } else {
      ExpandMatch(*this, match, editor);
    }
  });
  return editor.Finish();
}

PassResult Lower(Module& module, const PassContext& context, std::vector<Opcode> opcodes,
                 std::function<Value(Instruction&)> lower) {
  return Expander{.opcodes = std::move(opcodes), .lower = std::move(lower)}.Run(module, context);
}

}  // namespace hlo
