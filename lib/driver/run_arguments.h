// The arguments of a run, from literals, NumPy files and random numbers.

#pragma once

#include <string>
#include <vector>

#include "absl/types/span.h"
#include "lib/eval/evaluator.h"

namespace hlo {

// A value for each parameter of `entry`. `inputs` has one item for each: a literal, the path of a
// .npy file, or "random". Or it is the path of one .npz file that holds all, or empty for those
// of the snapshot that the module was read from, and else all at random. `options` gives the seed
// and the limits.
absl::StatusOr<std::vector<Literal>> MakeArguments(const Computation& entry,
                                                   absl::Span<const std::string> inputs = {},
                                                   const EvaluatorOptions& options = {});

// Not part of the library's interface.
namespace internal {

// Whether drawing or printing a value of `shape` is within the limit on work.
bool IsWithinWork(Shape shape, int64_t max_work);

}  // namespace internal
}  // namespace hlo
