// Gives each user of a constant its own copy, so that each can be sharded or placed by itself.

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "lib/ir/walk.h"
#include "lib/rewrite/editor.h"
#include "lib/rewrite/growth.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

struct ConstantSplitterOptions {
  bool split_expressions = false;
};

bool IsConstantStep(const Instruction& x, const ConstantSplitterOptions& options) {
  if (x.is_opaque()) return false;
  return x.Is(Opcode::kConstant) ||
         (options.split_expressions && (IsElementwise(x.opcode()) || x.Is(Opcode::kIota) ||
                                        x.Is(Opcode::kBroadcast) || x.Is(Opcode::kSlice)));
}

// `value` and all that it is computed from, operands first. `positions` is by id.
std::vector<Instruction*> ExpressionOf(Instruction* value, const std::vector<int64_t>& positions) {
  std::vector<Instruction*> steps = {value};
  absl::flat_hash_set<const Instruction*> seen;
  for (size_t i = 0; i < steps.size(); ++i) {
    for (Instruction* operand : steps[i]->operands()) {
      if (seen.insert(operand).second) steps.push_back(operand);
    }
  }
  std::ranges::sort(steps, {}, [&](const Instruction* x) { return positions[x->id()]; });
  return steps;
}

Instruction* CopyExpression(InstructionSpan steps, Rewriter& b) {
  absl::flat_hash_map<const Instruction*, Instruction*> copies;
  for (const Instruction* step : steps) {
    std::vector<Instruction*> operands;
    for (const Instruction* operand : step->operands()) operands.push_back(copies[operand]);
    Instruction* copy = copies[step] = b.Clone(*step, operands);
    for (Instruction* before : step->control_predecessors()) copy->AddControlPredecessor(before);
  }
  return copies[steps.back()];
}

// The first user of an expression keeps it.
void SplitConstants(Computation& computation, const ConstantSplitterOptions& options,
                    int64_t& budget, Editor& editor) {
  constexpr int64_t kNotConstant = -1;
  std::vector<int64_t> positions(computation.id_bound(), kNotConstant);
  std::vector<bool> is_taken(computation.id_bound());
  const auto is_constant = [&](const Instruction* x) {
    return x->id() < positions.size() && positions[x->id()] != kNotConstant;
  };
  std::vector<Instruction*> copied;
  int64_t position = 0;
  for (Instruction* user : PostOrder(computation)) {
    if (IsConstantStep(*user, options) && std::ranges::all_of(user->operands(), is_constant)) {
      positions[user->id()] = position++;
      continue;
    }
    absl::flat_hash_set<const Instruction*> done;
    for (int64_t i = 0; i < user->operand_count(); ++i) {
      Instruction* value = user->operand(i);
      if (!is_constant(value) || !done.insert(value).second) continue;
      const std::vector<Instruction*> steps = ExpressionOf(value, positions);
      if ((budget -= std::ssize(steps)) < 0) {
        editor.Check(ErrorAt(*user, "splitting constants would make over ", kDefaultMaxInstructions,
                             " instructions"));
        return;
      }
      if (std::ranges::none_of(steps, [&](const Instruction* x) { return is_taken[x->id()]; })) {
        for (const Instruction* step : steps) is_taken[step->id()] = true;
      } else {
        user->ReplaceOperand(value, CopyExpression(steps, editor.At(*user)));
        copied.push_back(value);
      }
    }
  }
  editor.NoteChange(!copied.empty());
  for (Instruction* value : copied) {
    if (!value->is_removed()) editor.Prune(*value);
  }
}

PassResult RunConstantSplitter(Module& module, const PassContext& context,
                               const ConstantSplitterOptions& options) {
  Editor editor(module, context);
  int64_t budget = kDefaultMaxInstructions;
  editor.ForEachComputation({.opcodes = {Opcode::kConstant, Opcode::kIota}, .fusions = true},
                            [&](Computation& c) { SplitConstants(c, options, budget, editor); });
  return editor.Finish();
}

}  // namespace

PassInfo DescribeConstantSplitter() {
  return DescribePass<ConstantSplitterOptions>(
             "hlo-constant-splitter", "Gives each user of a constant its own copy.",
             RunConstantSplitter,
             {{"split_expressions", &ConstantSplitterOptions::split_expressions,
               "Also copy iotas, and what is computed elementwise from such things."}})
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
