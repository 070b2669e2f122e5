// Disturbs a program's arithmetic by about as much as rounding does, to learn which of its results
// rounding can move, and how far.

#pragma once

#include <cstdint>

#include "lib/eval/random_bits.h"
#include "lib/ir/instruction.h"
#include "lib/validate/validation.h"

namespace hlo::validate {

class Noise {
 public:
  // Rounds count from 1, and later ones are stronger.
  Noise(const ValidationOptions& options, int round);

  // The value of a float operation, with noise before and after it.
  absl::StatusOr<Literal> Evaluate(const Instruction& instruction,
                                   absl::Span<const Literal> operands, Evaluator& evaluator);

 private:
  // Floats move by a few units in the last place, but never by more than the tolerance. Zeros and
  // NaNs get a random sign.
  enum class Role : uint8_t { kOperand, kResult };
  Literal Disturb(const Literal& value, const Instruction& instruction, Role role);
  Literal TurnEigenvectors(const Literal& result);
  Literal DisturbComparison(Literal result, absl::Span<const Literal> operands);
  Literal DisturbMean(const Instruction& norm, const Literal& result, const Literal& scale);
  double Relative(ElementType type) const;
  double Uniform() { return 2 * random_.Fraction() - 1; }

  const ValidationOptions& options_;
  double units_;
  RandomBits random_;
};

}  // namespace hlo::validate
