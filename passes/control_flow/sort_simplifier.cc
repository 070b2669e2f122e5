// Drops the operands of a sort that the comparator ignores and whose sorted form nothing reads.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "passes/control_flow/tuple_edits.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

bool IsIgnored(const Instruction* parameter) {
  return parameter->is_dead() && !parameter->has_control_edges();
}

// Operand i is compared through parameters 2i and 2i + 1.
std::vector<bool> FindNeededOperands(const Instruction& sort) {
  std::vector<bool> needed(sort.operand_count());
  MarkElementsRead(sort, needed);
  for (const Instruction* parameter : sort.callee()->parameters()) {
    if (!IsIgnored(parameter)) needed[parameter->parameter_number() / 2] = true;
  }
  return needed;
}

void DropComparatorParameters(Computation& comparator, const std::vector<bool>& needed,
                              Editor& editor) {
  const std::vector<Instruction*> parameters(comparator.parameters().begin(),
                                             comparator.parameters().end());
  Rewriter& b = editor.In(comparator);
  int64_t next_number = 0;
  for (Instruction* parameter : parameters) {
    if (needed[parameter->parameter_number() / 2]) {
      const int64_t number = next_number++;
      if (number == parameter->parameter_number()) continue;
      b.BuildFor(parameter);
      Instruction* renumbered = b.Derive(b.Parameter(number, parameter->shape()), *parameter);
      b.RelayControlEdges(parameter, renumbered);
      b.Redirect(parameter, renumbered);
      renumbered->set_name(parameter->name());
    }
    b.Remove(parameter);
  }
}

// `group` holds one sort.
bool DropSortOperands(CallGroup& group) {
  Instruction& sort = *group.members().front();
  if (!IsReadByElement(&sort)) return false;
  const auto is_opaque = [](const Instruction* parameter) { return parameter->is_opaque(); };
  if (std::ranges::any_of(sort.callee()->parameters(), is_opaque)) return false;
  const std::vector<bool> needed = FindNeededOperands(sort);
  const Arrangement kept = KeepElements(needed);
  if (kept.empty() || kept.size() == needed.size() || !group.Own(0)) return false;

  DropComparatorParameters(group.callee(0), needed, group.editor());
  std::vector<Instruction*> operands;
  for (const ElementSource& source : kept) operands.push_back(sort.operand(source.element));
  for (Instruction* operand : sort.operands()) group.Discard(operand);
  sort.SetOperands(operands);
  Rearrange(sort, kept, group);
  if (kept.size() == 1) UnwrapSingleElement(sort, group);
  return true;
}

// Sorts that share a comparator go their own ways: to sort less is worth a copy of it.
PassResult RunSortSimplifier(Module& module, const PassContext& context) {
  return ForEachCallGroup(module, context, Opcode::kSort, [](CallGroup& sorts) {
    for (Instruction* sort : sorts.members()) {
      if (!sort->is_removed()) CallGroup({sort}, sorts.editor()).Apply(DropSortOperands);
    }
  });
}

}  // namespace

PassInfo DescribeSortSimplifier() {
  return DescribePass("simplify-sorts", "Drops the operands that a sort carries along in vain.",
                      RunSortSimplifier)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
