// One run of a program on one sample, with stand-ins, and all that can be seen of it from outside.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "lib/eval/evaluator.h"
#include "lib/validate/comparison.h"
#include "lib/validate/noise.h"
#include "lib/validate/samples.h"

namespace hlo::validate {

// An array of the result; or how often the side effects of one signature happened; or the sum of
// one array that they were given. Counts and sums do not depend on the order of evaluation.
struct Observation {
  // The signature, or 0 for the result, and the number of the array, or kCount.
  using Key = std::pair<uint64_t, int64_t>;
  static constexpr int64_t kCount = -1;

  Literal array;
  ElementType precision;
  const Instruction* effect = nullptr;
};

struct Outcome {
  absl::Status status;
  Literal result;
  std::map<Observation::Key, Observation> observations;
  int64_t work = 0;
  int64_t iterations = 0;       // Of all loops.
  bool is_unspecified = false;  // It has met an operation that IsUnspecified.
  absl::flat_hash_set<const Computation*> computations_run;
  absl::flat_hash_set<const Instruction*> stand_ins;
};

class Trial {
 public:
  using Observer = decltype(EvaluatorOptions::observer);

  struct Settings {
    int64_t max_work = 0;
    int noise_round = 0;  // 0 for none.
    Observer observer = {};
    // With this, random numbers are really drawn, instead of being stood in for.
    std::optional<uint64_t> rng_seed = {};
  };

  Trial(Comparison& comparison, const Sample& sample, Settings settings);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  Evaluator& evaluator() { return evaluator_; }
  uint64_t SignatureOf(const Instruction& instruction) { return signatures_.Of(instruction); }
  Literal Input(Shape shape, uint64_t index);
  // Pays for work that the interpreter does not see.
  absl::Status Spend(double work);
  // Call it once, last.
  Outcome Finish(absl::StatusOr<Literal> result);

 private:
  EvaluatorOptions Hooks(bool with_noise);
  absl::StatusOr<Literal> Substitute(const Instruction& instruction,
                                     absl::Span<const Literal> operands, bool with_noise);
  void Observe(const Instruction& instruction, absl::Span<const Literal> operands,
               const Literal& value);
  void RecordEffect(const Instruction& effect, absl::Span<const Literal> operands);

  const ValidationOptions& options_;
  Signatures& signatures_;
  Sample sample_;
  Settings settings_;
  std::optional<Noise> noise_;
  Outcome outcome_;
  Evaluator evaluator_;
  Evaluator undisturbed_;  // Does the arithmetic between the noise on operands and on results.
};

}  // namespace hlo::validate
