// What the walks that look through calls have in common.

#pragma once

#include <cstdint>
#include <string_view>

#include "lib/eval/custom_calls.h"
#include "lib/ir/computation.h"

namespace hlo::validate {

// Whether it is its callee, run once on its operands.
inline bool IsPlainCall(const Instruction& instruction) {
  return instruction.Is(Opcode::kCall) || instruction.Is(Opcode::kFusion);
}

// Whether its value is that of its only operand.
inline bool PassesOperandOn(const Instruction& instruction) {
  return (instruction.Is(Opcode::kCopy) || instruction.Is(Opcode::kDomain) ||
          instruction.Is(Opcode::kOptimizationBarrier) || IsAnnotatingCall(instruction)) &&
         instruction.operand_count() == 1 &&
         Compatible(instruction.shape(), instruction.operand(0)->shape());
}

// Keeps such a walk within the stack, and ends one that would take exponential time.
class UnfoldingLimit {
 public:
  static constexpr std::string_view kExcuse = "its calls nest too deeply or unfold to too much";

  // Lives while the walk is in one computation.
  class Level {
   public:
    Level(UnfoldingLimit& limit, const Computation& computation) : limit_(limit) {
      limit_.Spend(computation.instruction_count());
      if (++limit_.depth_ > kMaxDepth) limit_.steps_left_ = -1;
    }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --limit_.depth_; }

   private:
    UnfoldingLimit& limit_;
  };

  bool Spend(int64_t steps) { return (steps_left_ -= steps) >= 0; }
  bool exceeded() const { return steps_left_ < 0; }

 private:
  static constexpr int kMaxDepth = 200;

  int64_t steps_left_ = 4'000'000;
  int depth_ = 0;
};

}  // namespace hlo::validate
