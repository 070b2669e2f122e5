// Tells a wrong result from one that rounding has moved.
//
// A tolerance alone cannot: a difference in the last bit becomes a large one after a cancellation,
// a comparison or a `floor`. So where two outcomes differ, the original runs again with noise in
// its arithmetic, and an element is wrong only if the noise does not move it about as far.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/validate/trial.h"

namespace hlo::validate {

struct Judgement {
  // From best to worst.
  enum class Kind : uint8_t {
    kSame,
    kRounding,
    kUnspecified,  // They differ, but the original has no one right result on these inputs.
    kUndecided,    // The runs with noise cost too much.
    kDifferent,
  };

  Kind kind = Kind::kSame;
  Observation::Key key = {};  // kDifferent: the first observation that is wrong.
};

// `rerun` runs the original with the given round of noise. Both outcomes are OK.
Judgement Judge(const Outcome& before, const Outcome& after, const ValidationOptions& options,
                absl::FunctionRef<Outcome(int noise_round)> rerun);

// Lines for a Fault: both values, and the first place where they differ.
void DescribeValues(const Literal& before, const Literal& after, const ValidationOptions& options,
                    std::vector<std::string>& details);

}  // namespace hlo::validate
