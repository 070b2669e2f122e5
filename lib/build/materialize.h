// Turns a value into instructions. Passes reach this through Editor::Replace or Builder::Build.

#pragma once

#include "absl/functional/function_ref.h"
#include "lib/build/value.h"

namespace hlo {

// `value` in the form that may stand for something of `shape`: a number gets its type, floats get
// its precision, and the layouts are the same. Any other difference is an error.
Value Conform(const Value& value, Shape shape);

// Adds what `value` needs to `computation`, operands first, and its functions to the module.
// `added` sees each new instruction, in those functions too. Equal constants and iotas are built
// once.
absl::StatusOr<Instruction*> Materialize(const Value& value, Computation& computation,
                                         absl::FunctionRef<void(Instruction&)> added);

}  // namespace hlo
