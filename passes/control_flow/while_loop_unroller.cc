// Replaces a short, counted loop by copies of its body, each with the counter as a constant.

#include <algorithm>

#include "lib/analysis/conventions.h"
#include "lib/analysis/loop_counter.h"
#include "lib/build/build.h"
#include "lib/rewrite/editor.h"
#include "lib/rewrite/inline.h"
#include "passes/calls/channel_ids.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

struct WhileLoopUnrollerOptions {
  int64_t max_rounds = 64;
  int64_t max_body = 800;
  int64_t max_instructions = 10'000;
};

// A copy of the body would be a second call of a manual body, cut a transfer in two, or take a
// transfer off the channel by which its other end knows it.
bool TiesRoundsTogether(const Instruction* x) {
  const auto is_tuple = [](const Instruction* user) { return user->Is(Opcode::kTuple); };
  const bool is_transfer = x->Is(Opcode::kSend) || x->Is(Opcode::kRecv);
  return (!x->callees().empty() && IsPinned(*x)) ||
         (is_transfer && !x->Get(attr::kIsHostTransfer)) ||
         (OpensAsyncChain(*x) && std::ranges::any_of(x->users(), is_tuple));
}

class Unroller {
 public:
  Unroller(Editor& editor, const WhileLoopUnrollerOptions& options)
      : editor_(editor), options_(options), inliner_(editor.module()), channels_(editor.module()) {}

  void Visit(Instruction& loop) {
    const Computation& body = *loop.while_body();
    const int64_t rounds = TripCount(loop).value_or(INT64_MAX);
    const int64_t size = body.instruction_count();
    if (rounds > options_.max_rounds || size > options_.max_body ||
        rounds > options_.max_instructions / size || IsPinned(loop))
      return;
    if (editor_.after_backend())
      return editor_.Decline(loop, "a backend has placed its copies for the loop as it is");
    if (editor_.effects().Has(*loop.while_condition()) ||
        std::ranges::any_of(body.instructions(), TiesRoundsTogether) ||
        !Compatible(body.root()->shape(), loop.operand(0)->shape())) {
      return editor_.Decline(loop, "its rounds cannot be taken apart");
    }
    Unroll(loop, rounds);
  }

 private:
  // Side effects in a round wait for its whole state, and the next state waits for them.
  void Unroll(Instruction& loop, int64_t rounds) {
    const std::optional<LoopCounter> counter = FindLoopCounter(loop);
    const bool has_effects = editor_.effects().Has(loop);
    Rewriter& b = editor_.At(loop);
    std::vector<Instruction*> calls;
    Instruction* state = loop.operand(0);
    for (int64_t round = 0;; ++round) {
      Instruction* previous = state;
      if (counter && counter->trip_count && counter->index != LoopCounter::kWholeState) {
        Values elements = Unpack(state);
        elements[counter->index] =
            Scalar(elements[counter->index].type(), counter->start + round * counter->step);
        state = b.Build(Tuple(elements));
      }
      if (has_effects) {
        state = b.Add({Opcode::kOptimizationBarrier, {}, {state}});
        state->AddControlPredecessor(previous);
      }
      if (round == rounds) break;
      Instruction* call = b.Add({Opcode::kCall, loop.shape(), {state}, {}, {loop.while_body()}});
      if (has_effects) call->AddControlPredecessor(state);
      calls.push_back(state = call);
    }
    if (!editor_.ReplaceAsIs(loop, state)) return;
    for (Instruction* call : calls) {
      if (!call->is_removed()) InlineWithNewChannels(*call);
    }
  }

  void InlineWithNewChannels(Instruction& call) {
    inliner_.Inline(call, editor_.At(call), [&](const Instruction& original, Instruction* copy) {
      if (original.Is(Opcode::kParameter)) return;
      editor_.Check(copy->Is(Opcode::kAsyncStart) ? channels_.Renumber(*copy->callee())
                                                  : channels_.Renumber(*copy));
    });
  }

  Editor& editor_;
  const WhileLoopUnrollerOptions& options_;
  Inliner inliner_;
  ChannelIds channels_;
};

PassResult RunWhileLoopUnroller(Module& module, const PassContext& context,
                                const WhileLoopUnrollerOptions& options) {
  Editor editor(module, context);
  Unroller unroller(editor, options);
  editor.ForEach({{Opcode::kWhile}}, [&](Instruction& loop) { unroller.Visit(loop); });
  return editor.Finish();
}

}  // namespace

PassInfo DescribeWhileLoopUnroller() {
  return DescribePass<WhileLoopUnrollerOptions>(
             "while_loop_unroller", "Replaces short, counted loops by copies of their body.",
             RunWhileLoopUnroller,
             {{"max_rounds", &WhileLoopUnrollerOptions::max_rounds, "Leave loops with more rounds.",
               /*sample=*/"3"},
              {"max_body", &WhileLoopUnrollerOptions::max_body,
               "Leave loops with more instructions in the body.", /*sample=*/"20"},
              {"max_instructions", &WhileLoopUnrollerOptions::max_instructions,
               "The same for the product of the two.", /*sample=*/"60"}})
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
