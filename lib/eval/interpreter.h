// Runs computations: orders their instructions, calls the kernels, and frees dead values.

#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/eval/budget.h"
#include "lib/eval/evaluator.h"
#include "lib/eval/kernels.h"
#include "lib/eval/random_bits.h"

namespace hlo::eval {

class ScalarFunction;

class Interpreter {
 public:
  explicit Interpreter(EvaluatorOptions options);
  ~Interpreter();

  // The values must be known, and fit the parameters or operands. Extra arguments are ignored.
  Result Run(const Computation& computation, Values arguments);
  // For a kernel that applies a computation to elements. Only this recurses, to a limited depth.
  Result RunOnElements(const Computation& computation, Values arguments);
  Result Execute(const Instruction& instruction, Values operands);

  // For a reducer, a comparator or a mapped computation. It lives as long as the interpreter.
  ScalarFunction& AsScalarFunction(const Computation& computation);

  bool PrefersStandIn(const Instruction& instruction) const;
  Budget& budget() { return budget_; }
  RandomBits& random() { return random_; }
  // The state of rng-get-and-update-state.
  __uint128_t& rng_counter() { return rng_counter_; }

 private:
  struct Plan;
  class Frame;

  Plan& PlanFor(const Computation& computation);
  Result Bind(const Invocation& parameter, const Literal& argument);
  // The instruction's value, unless it has asked for a callee.
  Result Step(const Invocation& call);
  Result Compute(const Invocation& call);
  Result StandIn(const Invocation& call);
  Result Finish(const Invocation& call, Result value);

  EvaluatorOptions options_;
  Budget budget_;
  RandomBits random_;
  __uint128_t rng_counter_;
  int element_depth_ = 0;
  std::vector<EvaluationStep::Caller> callers_;
  absl::flat_hash_map<const Computation*, std::unique_ptr<Plan>> plans_;
};

}  // namespace hlo::eval
