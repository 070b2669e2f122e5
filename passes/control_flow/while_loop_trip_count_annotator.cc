// Writes what is known of a loop's counter into its backend config, in the form that XLA reads.

#include <optional>
#include <string>

#include "lib/analysis/conventions.h"
#include "lib/analysis/loop_counter.h"
#include "lib/build/build.h"
#include "lib/eval/evaluator.h"
#include "lib/rewrite/editor.h"
#include "passes/control_flow/tuple_edits.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// As in XLA, a counter that does not simply go up is followed for so many rounds.
constexpr int64_t kMaxRoundsToTry = 128;

const Instruction& BeforeCopy(const Instruction& x) {
  return x.Is(Opcode::kCopy) ? *x.operand(0) : x;
}

// The one element of the state that `x` is computed from, apart from constants.
std::optional<int64_t> OnlyElementRead(const Instruction& x) {
  std::optional<int64_t> only;
  for (const Instruction* operand : x.operands()) {
    if (operand->Is(Opcode::kConstant)) continue;
    const std::optional<int64_t> index = StateElementRead(BeforeCopy(*operand));
    if (!index || (only && only != index)) return std::nullopt;
    only = index;
  }
  return only;
}

std::optional<int64_t> InductionVariable(const Instruction& loop) {
  const std::optional<int64_t> index = OnlyElementRead(*loop.while_condition()->root());
  const Instruction* next = loop.while_body()->root();
  if (!index || !next->Is(Opcode::kTuple) || !loop.operand(0)->Is(Opcode::kTuple))
    return std::nullopt;
  return OnlyElementRead(*next->operand(*index)) == index ? index : std::nullopt;
}

// One run on one device says nothing about its value in another.
bool MayVary(const Instruction& x) {
  return x.HasOwnSideEffect() || IsCollective(x.opcode()) || OpensAsyncChain(x) ||
         x.Is(Opcode::kReplicaId) || x.Is(Opcode::kPartitionId);
}

std::optional<int64_t> CountByRunning(const Instruction& loop, int64_t index) {
  const Instruction& start = *loop.operand(0)->operand(index);
  if (!start.Is(Opcode::kConstant) || !start.literal().is_known()) return std::nullopt;
  const auto refuse = [](const Instruction& /*x*/, absl::Span<const Literal> /*operands*/) {
    return absl::StatusOr<Literal>(Error("no value"));
  };
  Evaluator evaluator({.max_work = 1 << 20, .stand_in = refuse, .prefers_stand_in = MayVary});
  Literal counter = start.literal();
  const auto evaluate = [&](const Instruction& x) -> absl::StatusOr<Literal> {
    std::vector<Literal> operands;
    for (const Instruction* operand : x.operands()) {
      operands.push_back(operand->Is(Opcode::kConstant) ? operand->literal() : counter);
      if (!operands.back().is_known()) return Error("no value");
    }
    return evaluator.Evaluate(x, operands);
  };
  for (int64_t rounds = 0; rounds <= kMaxRoundsToTry; ++rounds) {
    const absl::StatusOr<Literal> goes_on = evaluate(*loop.while_condition()->root());
    if (goes_on.ok() && goes_on->GetInt(0) == 0) return rounds;
    const absl::StatusOr<Literal> next = evaluate(*loop.while_body()->root()->operand(index));
    if (!goes_on.ok() || !next.ok()) break;
    counter = *next;
  }
  return std::nullopt;
}

void Annotate(Instruction& loop, Editor& editor) {
  const std::optional<int64_t> index = InductionVariable(loop);
  if (!index) return;
  const std::optional<LoopCounter> counter = FindLoopCounter(loop);
  const bool counts_up =
      counter && counter->trip_count && counter->step > 0 &&
      (counter->direction == Direction::kLt || counter->direction == Direction::kLe);
  const bool has_range = counts_up && counter->start >= 0 && counter->trip_count > 0;
  std::string config = "{";
  if (const std::optional<int64_t> trips =
          counts_up ? counter->trip_count : CountByRunning(loop, *index)) {
    config += StrCat(R"("known_trip_count":{"n":")", *trips, R"("},)");
  }
  if (has_range)
    config += StrCat(R"("known_init_step":{"init":")", counter->start, R"(","step":")",
                     counter->step, R"("},)");
  config += StrCat(R"("known_induction_variable":{"tuple_index":")", *index,
                   R"("},"dynamic_variables":[]})");
  if (editor.NoteChange(config != loop.backend_config())) loop.set_backend_config(config);

  // What reads the result of a loop also waits for its side effects.
  if (!has_range || editor.effects().Has(loop) || loop.has_control_edges()) return;
  for (Instruction* read : ReadsOf(loop)) {
    if (IndexRead(*read) != *index || (editor.after_backend() && NeedsOwnBuffer(*read))) continue;
    if (read->is_dead() || read->has_control_edges()) continue;
    const int64_t last = counter->start + *counter->trip_count * counter->step;
    Rewriter& b = editor.At(*read);
    b.Redirect(read, b.Build(Scalar(read->element_type(), last)));
    editor.NoteChange();
  }
}

PassResult RunWhileLoopTripCountAnnotator(Module& module, const PassContext& context) {
  Editor editor(module, context);
  editor.ForEach({{Opcode::kWhile}}, [&](Instruction& loop) { Annotate(loop, editor); });
  return editor.Finish();
}

}  // namespace

PassInfo DescribeWhileLoopTripCountAnnotator() {
  return DescribePass("while-loop-trip-count-annotator",
                      "Writes each loop's trip count into its backend config.",
                      RunWhileLoopTripCountAnnotator)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
