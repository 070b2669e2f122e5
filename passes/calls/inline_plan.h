// What the inliner is going to do, worked out before it edits anything.

#pragma once

#include <cstdint>
#include <vector>

#include "lib/ir/module.h"

namespace hlo {

// Nested calls unfold in one of two ways. From the inside, as in XLA, every computation has its
// calls inlined before it is copied. From the outside, a computation that is going to vanish is
// copied as it is, and the copies of its calls are inlined next.
class InlinePlan {
 public:
  // `calls` are those to inline.
  InlinePlan(const Module& module, InstructionSpan calls);

  // The computations to inline calls in, callees first.
  const std::vector<Computation*>& callers() const { return callers_; }
  // Whether `instruction`, which was there when the plan was made, is a call to inline.
  bool Inlines(const Instruction& instruction) const;
  // The number of instructions that this creates, those that do not last included. Saturates.
  int64_t instructions_created() const { return instructions_created_; }

 private:
  // The costs count instructions.
  struct Node {
    std::vector<bool> inlined;  // By instruction id; empty if there is no call to inline.
    int64_t inlined_uses = 0;
    int64_t copy_cost = 0;      // To copy all but the parameters, once its own calls are inlined.
    int64_t unfold_cost = 0;    // To inline a call of it from the outside.
    int64_t rehoming_cost = 0;  // At most this much more if the copy is on another thread.
  };

  bool Vanishes(const Computation& computation) const;
  void Measure(const Computation& computation);
  int64_t CostOfCalls(const Computation& caller, int64_t Node::*cost) const;

  std::vector<Node> nodes_;  // By computation id.
  std::vector<Computation*> callers_;
  int64_t instructions_created_ = 0;
};

}  // namespace hlo
