// The inputs on which two programs are compared.

#pragma once

#include <cstdint>
#include <string_view>

#include "lib/eval/random_literal.h"
#include "lib/validate/validation.h"

namespace hlo::validate {

// One set of inputs. Samples are numbered from 0, and go through the kinds in turn.
class Sample {
 public:
  Sample(const ValidationOptions& options, int number);

  // How many to try of a program whose run takes `work`.
  static int CountFor(const ValidationOptions& options, int64_t work);

  uint64_t seed() const { return seed_; }
  bool is_extreme() const { return kind_ > RandomKind::kPositive; }
  // As in "on inputs with large means".
  std::string_view description() const;

  Literal Input(Shape shape, uint64_t index) const;
  // For a stand-in, which never has extreme values.
  Literal Ordinary(Shape shape, uint64_t index) const;

 private:
  RandomKind kind_;
  uint64_t seed_;
};

// About the work of drawing a value.
double DrawingWork(Shape shape);

}  // namespace hlo::validate
