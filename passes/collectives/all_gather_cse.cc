// Makes like all-gathers of one parameter one, whatever their channels.

#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "lib/analysis/conventions.h"
#include "lib/rewrite/editor.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// Or an element of one.
bool GathersParameter(const Instruction& gather) {
  if (gather.operand_count() != 1) return false;
  const Instruction* x = gather.operand(0);
  const bool is_element = x->Is(Opcode::kGetTupleElement) && !x->has_control_edges();
  return (is_element ? x->operand(0) : x)->Is(Opcode::kParameter) && !gather.HasOwnSideEffect() &&
         !gather.has_control_edges() && !IsPinned(gather);
}

PassResult RunAllGatherCse(Module& module, const PassContext& context) {
  using Key = std::tuple<const Instruction*, int64_t, Shape, Attributes, bool>;
  absl::flat_hash_map<Key, Instruction*> firsts;
  Editor editor(module, context);
  editor.ForEach({{Opcode::kAllGather}}, GathersParameter, [&](Instruction& gather) {
    if (editor.after_backend()) return;
    const Instruction* x = gather.operand(0);
    const bool is_element = !x->Is(Opcode::kParameter);
    const Instruction* parameter = is_element ? x->operand(0) : x;
    Instruction*& first =
        firsts[{parameter, is_element ? x->Get(attr::kIndex) : -1, gather.shape(),
                gather.attributes().Without(attr::kChannelId), gather.Has(attr::kChannelId)}];
    if (first == nullptr || first->is_removed()) {
      first = &gather;
    } else {
      editor.ReplaceAsIs(gather, first, {.sharding_safe = true});
    }
  });
  return editor.Finish();
}

}  // namespace

PassInfo DescribeAllGatherCse() {
  return DescribePass("all-gather-cse", "Merges like all-gathers of one parameter.",
                      RunAllGatherCse)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
