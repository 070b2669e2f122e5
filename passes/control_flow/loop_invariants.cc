// The rules for state elements that a loop never changes.

#include <algorithm>

#include "lib/analysis/loop_counter.h"
#include "lib/analysis/substitution.h"
#include "passes/control_flow/constant_elements.h"
#include "passes/control_flow/loop_state.h"
#include "passes/control_flow/tuple_edits.h"

namespace hlo {
namespace {

enum class Sinking : uint8_t { kScalars, kAll };

bool StaysAt(const Instruction& initial, const Computation& body, int64_t index) {
  return PassesThrough(body, index) || IsSameConstantValue(initial, *body.root()->operand(index));
}

// For each element, its constant value if it is to be sunk, and else null.
std::vector<const Instruction*> FindSinkableElements(const CallGroup& loops, Sinking sinking) {
  const Computation& body = BodyOf(loops);
  std::vector<const Instruction*> constants(StateSize(loops));
  for (int64_t i = 0; i < StateSize(loops); ++i) {
    const Instruction* constant = FindCommonConstant(loops, 0, i);
    if (constant == nullptr || !StaysAt(*constant, body, i)) continue;
    if (sinking == Sinking::kAll || constant->shape().is_scalar() || !PassesThrough(body, i)) {
      constants[i] = MayCopyForEachUser(*constant) ? constant : nullptr;
    }
  }
  return constants;
}

// The reads of `constants` in the body and the condition, but for those that only hand the element
// on to the next iteration.
std::vector<Instruction*> FindReadsToSink(const CallGroup& loops,
                                          const std::vector<const Instruction*>& constants) {
  const Computation& body = BodyOf(loops);
  const std::vector<bool> moved = FindMovedElements(body);
  const auto is_body_root = [&](const Instruction* user) { return user == body.root(); };
  std::vector<Instruction*> reads;
  for (const Computation* callee : loops.callees()) {
    for (Instruction* read : callee->parameter(0)->users()) {
      const int64_t index = IndexRead(*read);
      if (constants[index] == nullptr || read->is_dead()) continue;
      if (!MayRedirectToConstant(*read, *constants[index])) continue;
      if (read->is_root() || moved[index] || !std::ranges::all_of(read->users(), is_body_root)) {
        reads.push_back(read);
      }
    }
  }
  return reads;
}

bool SinkConstants(CallGroup& loops, Sinking sinking) {
  const std::vector<const Instruction*> constants = FindSinkableElements(loops, sinking);
  if (FindReadsToSink(loops, constants).empty() || !loops.OwnAll()) return false;
  Instruction* next_state = BodyOf(loops).root();
  for (Instruction* read : FindReadsToSink(loops, constants)) {
    const int64_t index = IndexRead(*read);
    const bool hands_on = next_state->operand(index) == read;
    RedirectToConstant(*read, *constants[index], loops);
    if (hands_on) next_state->SetOperand(index, read);
    loops.Discard(read);
  }
  return true;
}

}  // namespace

bool ForwardUnchangedElements(Instruction& loop, CallGroup& loops) {
  if (!IsPlainTuple(loop.operand(0))) return false;
  bool changed = false;
  for (Instruction* read : ReadsOf(loop)) {
    if (read->is_removed() || loop.is_removed()) continue;
    Instruction* initial = loop.operand(0)->operand(IndexRead(*read));
    // A token that comes out of the loop orders its users after it.
    if (!read->shape().is_array() || !AcceptsShape(*read, initial->shape())) continue;
    if (!StaysAt(*initial, BodyOf(loops), IndexRead(*read))) continue;
    // What reads the loop's result also waits for its control predecessors and side effects.
    if (!changed && MustStay(loop, loops.effects())) return false;
    changed |= loops.editor().ReplaceAsIs(*read, initial, {.sharding_safe = true});
  }
  return changed;
}

bool SinkScalarConstants(CallGroup& loops) { return SinkConstants(loops, Sinking::kScalars); }

bool SinkAllConstants(CallGroup& loops) { return SinkConstants(loops, Sinking::kAll); }

}  // namespace hlo
