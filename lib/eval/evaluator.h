// The reference interpreter.

#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "lib/ir/module.h"
#include "lib/support/status.h"
#include "lib/types/literal.h"
#include "lib/types/storage.h"

namespace hlo {

// A value that has just been computed, and how the run has come to it.
struct EvaluationStep {
  struct Caller {
    const Instruction* instruction;
    int64_t trip;  // Of a loop, from 0.
  };

  const Instruction& instruction;
  absl::Span<const Literal> operands;
  const Literal& value;
  absl::Span<const Caller> callers;  // The outermost first.
};

struct EvaluatorOptions {
  // Bytes of values alive at one time, and work in elementary steps, about one for each element
  // computed and 200 for each instruction. Past either, evaluation ends with kResourceExhausted,
  // before the cost is paid.
  int64_t max_memory = int64_t{4} << 30;
  int64_t max_work = int64_t{4} << 30;
  uint64_t rng_seed = 0;

  // Gives a value to what has none on one device: an unknown custom call, an elided constant,
  // infeed, an opaque instruction. Without it, those are located errors with the code
  // kUnimplemented.
  std::function<absl::StatusOr<Literal>(const Instruction&, absl::Span<const Literal> operands)>
      stand_in;
  // Whether `stand_in` also takes over an instruction that does have a value, such as an rng.
  std::function<bool(const Instruction&)> prefers_stand_in;
  // Sees each value as it is computed, except inside reducers, comparators and maps.
  std::function<void(const Instruction&, absl::Span<const Literal> operands, const Literal& value)>
      observer;
  // Sees the same values, and ends the evaluation by returning an error.
  std::function<absl::Status(const EvaluationStep&)> inspector;
};

// Evaluates valid modules. One evaluator serves many calls, which share its work budget. It
// remembers what it learns about each computation that it runs, so those must not change meanwhile.
//
// A value has the shape of its instruction, layouts included. Only a dimension that has shrunk at
// run time is dynamic even if the instruction does not say so.
class Evaluator {
 public:
  explicit Evaluator(EvaluatorOptions options = {});
  ~Evaluator();

  absl::StatusOr<Literal> Evaluate(const Computation& computation,
                                   absl::Span<const Literal> arguments);
  // One instruction that is not a parameter, on the given values of its operands.
  absl::StatusOr<Literal> Evaluate(const Instruction& instruction,
                                   absl::Span<const Literal> operands);

  int64_t work_done() const;

 private:
  class State;

  std::unique_ptr<State> state_;
};

}  // namespace hlo
