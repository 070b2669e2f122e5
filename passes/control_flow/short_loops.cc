// Finds the loops that run at most once, by trying their condition on what is known of the state.

#include "passes/control_flow/short_loops.h"

#include <cstdint>
#include <optional>
#include <vector>

#include "lib/analysis/loop_counter.h"
#include "lib/eval/evaluator.h"

namespace hlo {
namespace {

// Evaluates the scalars that a condition depends on, for the first iterations of one loop.
class LoopProbe {
 public:
  explicit LoopProbe(const Instruction& loop) : loop_(loop) {}

  // Whether the loop goes on after `trips` iterations; nothing if that is not known.
  std::optional<bool> Continues(int trips) {
    const std::optional<Literal> value = ValueOf(*loop_.while_condition()->root(), trips);
    return value ? std::optional(value->GetInt(0) != 0) : std::nullopt;
  }

 private:
  // Bounds the time and the depth of the recursion.
  static constexpr int kMaxSteps = 64;
  static constexpr int kBeforeLoop = -1;

  // `value` is in the body or the condition after `trips` iterations, or else before the loop.
  std::optional<Literal> ValueOf(const Instruction& value, int trips) {
    if (++steps_ > kMaxSteps) return std::nullopt;
    if (!value.shape().is_scalar() || value.is_opaque()) return std::nullopt;
    if (value.Is(Opcode::kConstant)) {
      return value.literal().is_known() ? std::optional(value.literal()) : std::nullopt;
    }
    if (IsElementwise(value.opcode())) return Compute(value, trips);
    if (trips == kBeforeLoop) return std::nullopt;

    const Instruction& state = trips == 0 ? *loop_.operand(0) : *loop_.while_body()->root();
    if (value.Is(Opcode::kParameter)) return ValueOf(state, trips - 1);
    const std::optional<int64_t> index = StateElementRead(value);
    if (!index || !state.Is(Opcode::kTuple)) return std::nullopt;
    return ValueOf(*state.operand(*index), trips - 1);
  }

  std::optional<Literal> Compute(const Instruction& value, int trips) {
    std::vector<Literal> operands;
    for (const Instruction* operand : value.operands()) {
      std::optional<Literal> known = ValueOf(*operand, trips);
      if (!known) return std::nullopt;
      operands.push_back(*std::move(known));
    }
    absl::StatusOr<Literal> result = evaluator_.Evaluate(value, operands);
    return result.ok() ? std::optional(*std::move(result)) : std::nullopt;
  }

  const Instruction& loop_;
  Evaluator evaluator_;
  int steps_ = 0;
};

// 0 or 1; nothing for a loop that may run more often.
std::optional<int> ShortTripCount(const Instruction& loop) {
  LoopProbe probe(loop);
  for (const int trips : {0, 1}) {
    const std::optional<bool> continues = probe.Continues(trips);
    if (!continues) return std::nullopt;
    if (!*continues) return trips;
  }
  return std::nullopt;
}

}  // namespace

bool RemoveIfShort(Instruction& loop, CallGroup& loops) {
  if (!Compatible(loop.shape(), loop.operand(0)->shape())) return false;
  const std::optional<int> trips = ShortTripCount(loop);
  if (!trips || loops.effects().Has(*loop.while_condition())) return false;
  Editor& editor = loops.editor();
  if (*trips == 0) return editor.ReplaceAsIs(loop, loop.operand(0));

  // Its side effects wait for the whole operand, and all users for them. Inlined ones would not.
  if (loops.effects().Has(loop)) return false;
  if (loop.FrontendAttribute("skip-simplify-while-loops_trip-count-one") == "true") return false;
  Instruction* call =
      editor.At(loop).Add({Opcode::kCall, loop.shape(), loop.operands(), {}, {loop.while_body()}});
  if (!editor.ReplaceAsIs(loop, call)) return false;
  InlineIfWorthwhile(*call, editor);
  return true;
}

}  // namespace hlo
