// Narrows a multi-output fusion to the outputs that are read.

#include "passes/cleanup/fusion_outputs.h"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace hlo {
namespace {

bool MayNarrow(const Instruction& fusion) {
  const Instruction& root = *fusion.callee()->root();
  return root.Is(Opcode::kTuple) && !root.sharding() && !root.is_opaque() && !fusion.is_opaque() &&
         !fusion.is_root() && !fusion.has_control_edges() && fusion.user_count() > 0 &&
         fusion.Get(attr::kFusionKind) != FusionKind::kCustom &&
         !fusion.Has(attr::kOutputToOperandAliasing) && fusion.callee()->call_sites().size() == 1 &&
         std::ranges::all_of(fusion.users(), [](const Instruction* user) {
           return user->Is(Opcode::kGetTupleElement) && !user->is_opaque();
         });
}

// Sorted, and each once.
IntList OutputsRead(const Instruction& fusion) {
  IntList indices;
  for (const Instruction* user : fusion.users()) indices.push_back(user->Get(attr::kIndex));
  std::ranges::sort(indices);
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
  return indices;
}

// A side effect stays wherever it is. But a fused root may have no users, and a dead instruction
// needs a side effect of its own, so it must not come from a callee or follow the new root.
bool SideEffectsAllow(const Computation& fused, const IntList& kept, SideEffects& effects) {
  if (!effects.Has(fused)) return true;
  if (kept.size() == 1 && fused.root()->operand(kept[0])->user_count() > 1) return false;
  return std::ranges::none_of(fused.instructions().ToVector(), [&](const Instruction* instruction) {
    return effects.Has(*instruction) && !instruction->HasOwnSideEffect();
  });
}

// The shape of the fusion, with the sharding and the origin that follow it.
void NarrowResult(Instruction& fusion, const IntList& kept) {
  const Shape whole = fusion.shape();
  std::vector<Shape> shapes;
  for (const int64_t index : kept) shapes.push_back(whole.element(index));
  fusion.set_shape(kept.size() == 1 ? shapes[0] : Shape::Tuple(shapes));

  if (fusion.sharding()) {
    std::vector<Interned<Sharding>> parts;
    for (const int64_t i : kept) parts.push_back(ElementSharding(fusion.sharding(), whole, i));
    fusion.set_sharding(kept.size() == 1 ? parts[0] : JoinShardings(parts, fusion.shape()));
  }
  if (const Interned<Origin> origin = fusion.annotations().origin;
      origin && origin->elements.size() == whole.tuple_size()) {
    Origin narrowed = {.kind = Origin::Kind::kTuple};
    for (const int64_t index : kept) narrowed.elements.push_back(origin->elements[index]);
    fusion.mutable_annotations().origin =
        Interned<Origin>(kept.size() == 1 ? narrowed.elements[0] : narrowed);
  }
}

void KeepSeveralOutputs(Instruction& fusion, const IntList& kept, Editor& editor) {
  for (Instruction* user : fusion.users()) {
    user->Set(attr::kIndex, std::ranges::lower_bound(kept, user->Get(attr::kIndex)) - kept.begin());
  }
  Instruction* root = fusion.callee()->root();
  std::vector<Instruction*> outputs;
  for (const int64_t index : kept) outputs.push_back(root->operand(index));
  editor.ReplaceAsIs(*root, editor.At(*root).Tuple(outputs), {.relay = true, .any_shape = true});
}

void KeepOneOutput(Instruction& fusion, int64_t index, Editor& editor) {
  for (Instruction* user : std::vector(fusion.users().begin(), fusion.users().end())) {
    if (editor.ReplaceAsIs(*user, &fusion, {.sharding_safe = true, .relay = true})) continue;
    // This user needs a sharding, a layout or a place of its own.
    editor.ReplaceAsIs(*user, editor.At(*user).Add({Opcode::kCopy, user->shape(), {&fusion}}));
  }
  Computation& fused = *fusion.callee();
  editor.In(fused).Redirect(fused.root(), fused.root()->operand(index));
}

}  // namespace

void DropUnreadOutputs(Instruction& fusion, Editor& editor) {
  if (!MayNarrow(fusion)) return;
  const IntList kept = OutputsRead(fusion);
  if (kept.size() == fusion.shape().tuple_size()) return;
  if (!SideEffectsAllow(*fusion.callee(), kept, editor.effects())) return;
  editor.NoteChange();
  NarrowResult(fusion, kept);
  if (kept.size() == 1) {
    KeepOneOutput(fusion, kept[0], editor);
  } else {
    KeepSeveralOutputs(fusion, kept, editor);
  }
}

}  // namespace hlo
