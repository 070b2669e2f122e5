// Runs a module as `hlo-opt --run` does:
//
//   HLO_ASSIGN_OR_RETURN(const auto arguments, MakeArguments(*module.entry(), {"inputs.npz"}));
//   HLO_ASSIGN_OR_RETURN(const Literal value, RunModule(module, arguments, {.stop_on = {.nan =
//   true}}));

#pragma once

#include <string>

#include "absl/types/span.h"
#include "lib/driver/non_finite.h"
#include "lib/driver/run_arguments.h"
#include "lib/eval/evaluator.h"

namespace hlo {

struct RunOptions {
  EvaluatorOptions evaluator = {};
  // Run a program for several devices as device 0 would if it were alone, so that a collective
  // returns its operand. That is not the program's value, and without this it is refused.
  bool one_device = false;
  StopOn stop_on = {};
};

// The value of the entry computation of a valid module.
absl::StatusOr<Literal> RunModule(const Module& module, absl::Span<const Literal> arguments,
                                  const RunOptions& options = {});

// Prints that value and a newline, unless this is more work than `options` allows.
absl::Status PrintResult(const Module& module, const Literal& value, const RunOptions& options,
                         Output& out);

// Writes an array to `folder/stem.npy`, and those of a tuple to `folder/stem.1.0.npy` and so on.
// `listing` gets a line with the path and the shape of each.
absl::Status SaveResult(const Literal& value, const std::string& folder, const std::string& stem,
                        Output& listing);

}  // namespace hlo
