// Finds the state elements that are equal in every iteration, by induction: assume that all which
// start out equal are, and split them until one run of the body bears the assumption out.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/analysis/equivalence.h"
#include "lib/analysis/loop_counter.h"
#include "lib/analysis/numbering.h"
#include "lib/ir/walk.h"
#include "lib/support/text_hash.h"
#include "passes/control_flow/loop_state.h"
#include "passes/control_flow/tuple_edits.h"

namespace hlo {
namespace {

// Each round costs a walk of the body. A shift register needs one for each of its stages.
constexpr int kMaxSplittingRounds = 8;

// For each element, the first one that is taken to be equal to it.
using ElementClasses = std::vector<int64_t>;

// Splits each class by `key`, and returns whether any came apart.
bool SplitClasses(ElementClasses& classes, absl::FunctionRef<uint64_t(int64_t index)> key) {
  absl::flat_hash_map<std::pair<int64_t, uint64_t>, int64_t> firsts;
  bool split = false;
  for (int64_t i = 0; i < std::ssize(classes); ++i) {
    const int64_t first = firsts.emplace(std::pair(classes[i], key(i)), i).first->second;
    split |= first != classes[i];
    classes[i] = first;
  }
  return split;
}

bool AreAllDistinct(const ElementClasses& classes) {
  for (int64_t i = 0; i < std::ssize(classes); ++i) {
    if (classes[i] != i) return false;
  }
  return true;
}

// For each id, a number that instructions share if `classes` makes their values equal.
std::vector<uint32_t> NumberBodyValues(InstructionSpan order, const ElementClasses& classes,
                                       SideEffects& effects) {
  std::vector<uint32_t> values(order.front()->parent()->id_bound());
  Numbering numbering;
  Words words;
  for (const Instruction* instruction : order) {
    words.Clear();
    if (const std::optional<int64_t> index = StateElementRead(*instruction)) {
      words.Add(classes[*index]);
    } else if (!IsFunctionOfOperands(*instruction) || effects.Has(*instruction)) {
      words.Add(0);
      words.Add(numbering.Unique());
    } else {
      numbering.Describe(*instruction, words);
      words.AddHandle(instruction->shape());
      if (instruction->Is(Opcode::kConstant)) words.Add(numbering.Of(instruction->literal()));
      for (const Instruction* operand : instruction->operands()) words.Add(values[operand->id()]);
      for (const Computation* callee : instruction->callees()) words.Add(callee->id());
    }
    values[instruction->id()] = numbering.Of(words);
  }
  return values;
}

// Hashes that are equal wherever those numbers are.
std::vector<uint64_t> HashBodyValues(InstructionSpan order, const ElementClasses& classes) {
  std::vector<uint64_t> hashes(order.front()->parent()->id_bound());
  for (const Instruction* x : order) {
    uint64_t& hash = hashes[x->id()];
    if (const auto index = x->Is(Opcode::kGetTupleElement) ? StateElementRead(*x) : std::nullopt) {
      hash = classes[*index];
      continue;
    }
    hash = MixWords(x->shape().identity() + static_cast<uint64_t>(x->opcode()),
                    x->attributes().identity());
    if (x->Is(Opcode::kConstant)) hash = MixWords(hash, x->literal().Hash());
    for (const Instruction* operand : x->operands()) hash = MixWords(hash, hashes[operand->id()]);
  }
  return hashes;
}

enum class Outcome : uint8_t { kSomeEqual, kAllDistinct, kUnsettled };

// Empty if there is nothing to merge.
ElementClasses FindEqualElements(const CallGroup& loops) {
  const Computation& body = BodyOf(loops);
  const Shape state = body.parameter(0)->shape();
  ElementClasses classes(StateSize(loops));
  SplitClasses(classes, [&](int64_t i) { return state.element(i).identity(); });
  for (const Instruction* loop : loops.members()) {
    const Instruction* initial = loop->operand(0);
    if (!IsPlainTuple(initial)) return {};
    SplitClasses(classes, [&](int64_t i) { return initial->operand(i)->id(); });
  }

  if (AreAllDistinct(classes)) return {};

  const std::vector<Instruction*> order = PostOrder(body);
  const auto settle = [&](ElementClasses& assumed, const auto& values_for) {
    for (int round = 0; round < kMaxSplittingRounds; ++round) {
      const auto values = values_for(assumed);
      const auto next_value = [&](int64_t i) { return values[body.root()->operand(i)->id()]; };
      if (!SplitClasses(assumed, next_value)) return Outcome::kSomeEqual;
      if (AreAllDistinct(assumed)) return Outcome::kAllDistinct;
    }
    return Outcome::kUnsettled;
  };
  // Mostly nothing is equal, which hashes show for a fraction of the cost.
  const auto hashes = [&](const ElementClasses& assumed) { return HashBodyValues(order, assumed); };
  if (ElementClasses guess = classes; settle(guess, hashes) == Outcome::kAllDistinct) return {};
  const auto numbers = [&](const ElementClasses& assumed) {
    return NumberBodyValues(order, assumed, loops.effects());
  };
  return settle(classes, numbers) == Outcome::kSomeEqual ? classes : ElementClasses();
}

}  // namespace

bool MergeEqualElements(CallGroup& loops) {
  const ElementClasses classes = FindEqualElements(loops);
  if (classes.empty()) return false;
  bool changed = false;
  for (const Instruction* loop : loops.members()) changed |= RetargetReads(*loop, classes);
  const auto reads_duplicate = [&](const Computation* callee) {
    return WouldRetargetReads(*callee->parameter(0), classes);
  };
  if (std::ranges::any_of(loops.callees(), reads_duplicate) && loops.OwnAll()) {
    for (const Computation* callee : loops.callees()) RetargetReads(*callee->parameter(0), classes);
    changed = true;
  }
  return changed;
}

}  // namespace hlo
