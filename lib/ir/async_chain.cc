#include "lib/ir/async_chain.h"

#include <algorithm>
#include <string_view>

#include "absl/container/inlined_vector.h"

namespace hlo {
namespace {

// Loops that share their bodies can make the way back exponentially long.
constexpr int kMostStepsBack = 1 << 16;

constexpr std::string_view kShardingMarks[] = {"Sharding",
                                               "LocalToGlobalShape",
                                               "GlobalToLocalShape",
                                               "xla.sdy.LocalToGlobalShape",
                                               "xla.sdy.GlobalToLocalShape",
                                               "xla.sdy.FuncResultSharding"};

// A place within a value, on the way back to where it was made.
class StateTracer {
 public:
  // Where the place was before `value`, or null if `value` made it.
  const Instruction* StepBack(const Instruction& value) {
    switch (value.opcode()) {
      case Opcode::kGetTupleElement:
        indices_.push_back(value.Get(attr::kIndex));
        return value.operand(0);
      case Opcode::kTuple: {
        if (indices_.empty()) return nullptr;
        const int64_t index = indices_.back();
        indices_.pop_back();
        return index >= 0 && index < value.operand_count() ? value.operand(index) : nullptr;
      }
      case Opcode::kWhile:
        loops_.push_back(&value);
        return value.while_body()->root();
      case Opcode::kParameter: {
        const Instruction* loop = loops_.empty() ? LoopAround(*value.parent()) : loops_.back();
        if (!loops_.empty()) loops_.pop_back();
        return loop != nullptr ? loop->operand(0) : nullptr;
      }
      default:
        return PassesStateOn(value) ? value.operand(0) : nullptr;
    }
  }

  bool is_whole_value() const { return indices_.empty(); }

 private:
  absl::InlinedVector<int64_t, 4> indices_;           // The outermost is last.
  absl::InlinedVector<const Instruction*, 4> loops_;  // Those that the way has entered.
};

}  // namespace

bool PassesStateOn(const Instruction& instruction) {
  if (instruction.operand_count() != 1) return false;
  if (!instruction.Is(Opcode::kCustomCall)) {
    return instruction.Is(Opcode::kOptimizationBarrier) || instruction.Is(Opcode::kCopy);
  }
  return std::ranges::count(kShardingMarks, instruction.Get(attr::kCustomCallTarget)) != 0;
}

const Instruction* LoopAround(const Computation& computation) {
  for (const CallSite site : computation.call_sites()) {
    if (site.instruction->Is(Opcode::kWhile) && site.slot == 0) return site.instruction;
  }
  return nullptr;
}

const Instruction& PreviousInChain(const Instruction& member) {
  StateTracer tracer;
  const Instruction* value = member.operand(0);
  const Instruction* last_whole = value;
  for (int step = 0; step < kMostStepsBack; ++step) {
    const Instruction* earlier = tracer.StepBack(*value);
    if (earlier == nullptr) break;
    value = earlier;
    if (tracer.is_whole_value()) last_whole = value;
  }
  // One element of a start's state is not that state.
  return value->Is(Opcode::kParameter) ? *value : *last_whole;
}

bool HasDistantNeighbour(const Instruction& member) {
  if (!member.Is(Opcode::kAsyncStart) && member.operand_count() != 0 &&
      !IsAsync(member.operand(0)->opcode())) {
    return true;
  }
  if (member.Is(Opcode::kAsyncDone)) return false;
  return member.is_root() || std::ranges::any_of(member.users(), [](const Instruction* user) {
           return !IsAsync(user->opcode()) && !IsOrderingCall(*user);
         });
}

bool IsOrderingCall(const Instruction& instruction) {
  return instruction.Is(Opcode::kCustomCall) &&
         instruction.Get(attr::kCustomCallTarget) == "control_dep";
}

bool IsAsyncState(Shape shape) {
  return shape && shape.is_tuple() && shape.tuple_size() >= 2 && shape.element(0).is_tuple();
}

bool IsPrefixOf(Shape part, Shape whole) {
  if (Compatible(part, whole)) return true;
  if (!part.is_tuple()) return false;
  if (part.tuple_size() == 0) return true;
  return whole.is_tuple() && part.tuple_size() <= whole.tuple_size() &&
         std::equal(part.elements().begin(), part.elements().end(), whole.elements().begin(),
                    IsPrefixOf);
}

bool BindsParameters(Shape state, const Computation& wrapped) {
  return std::ranges::equal(state.element(0).elements(), wrapped.parameters(),
                            [](Shape bound, const Instruction* parameter) {
                              return Compatible(bound, parameter->shape());
                            });
}

bool BindsEverything(Shape state, const Computation& wrapped) {
  return BindsParameters(state, wrapped) && Compatible(state.element(1), wrapped.root()->shape());
}

}  // namespace hlo
