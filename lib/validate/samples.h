// The inputs on which two programs are compared.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/eval/random_bits.h"
#include "lib/validate/validation.h"

namespace hlo::validate {

// One set of inputs. Samples are numbered from 0, and go through the kinds in turn.
class Sample {
 public:
  // The number that stands for ValidationOptions::arguments.
  static constexpr int kGiven = -1;

  Sample(const ValidationOptions& options, int number);
  // Ordinary floats, and integers that are one of `landmarks` or next to one.
  static Sample Near(std::vector<int64_t> landmarks, const ValidationOptions& options, int number);

  // How many to try of a program whose run takes `work`.
  static int CountFor(const ValidationOptions& options, int64_t work);

  uint64_t seed() const { return seed_; }
  bool is_extreme() const;
  // As in "inputs with large means, from --seed=0".
  std::string Describe() const;

  Literal Input(Shape shape, uint64_t index) const;
  // For a stand-in, which never has extreme values.
  Literal Ordinary(Shape shape, uint64_t index) const;

 private:
  enum class Kind : uint8_t;

  // Adds what RandomLiteral does not draw.
  Literal Adjust(Literal value, RandomBits& random) const;
  int64_t AdjustInteger(int64_t value, ElementType type, RandomBits& random) const;

  Kind kind_;
  uint64_t user_seed_;
  uint64_t seed_;
  std::vector<int64_t> landmarks_;
};

// About the work of drawing a value.
double DrawingWork(Shape shape);

}  // namespace hlo::validate
