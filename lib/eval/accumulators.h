// The running values of a reduction, shared by reduce, reduce-window and scatter.

#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "lib/eval/box.h"
#include "lib/eval/kernels.h"
#include "lib/eval/scalar_function.h"

namespace hlo::eval {

// One address for each input of a reduction.
using Addresses = absl::InlinedVector<const std::byte*, 4>;

// The addresses of element `i` of each array.
Addresses AddressesOf(Values arrays, int64_t i);

// The arrays in the types of the parameters of `function`, from parameter `first` on.
std::vector<Literal> AsArguments(Values arrays, const ScalarFunction& function, int64_t first = 0);
// The memory that the result of AsArguments takes.
double ArgumentBytes(Values arrays, const ScalarFunction& function, int64_t first = 0);

class Accumulators {
 public:
  // The arrays have equal sizes.
  static Accumulators FromArrays(ScalarFunction& reducer, Values arrays);
  static Accumulators FromScalars(ScalarFunction& reducer, Values scalars, IntSpan sizes);

  // `accumulators = reducer(accumulators, inputs)`, on all elements.
  absl::Status FoldAll(const Addresses& inputs);
  // The same on the elements of `box`, moved by `shift`. Each input has that many, adjacent.
  absl::Status Fold(const Box& box, int64_t shift, const Addresses& inputs);

  std::vector<Literal> Take() && { return std::move(arrays_); }

 private:
  Accumulators(ScalarFunction& reducer, std::vector<Literal> arrays);

  absl::Status FoldInto(absl::Span<std::byte* const> values, const Addresses& inputs,
                        int64_t count);

  ScalarFunction& reducer_;
  std::vector<Literal> arrays_;
  std::vector<std::vector<std::byte>> scratch_;
};

}  // namespace hlo::eval
