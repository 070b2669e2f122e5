// Shape inference: one rule for each opcode, shared by the parser, the builders and the verifier.

#pragma once

#include <optional>

#include "lib/ir/instruction.h"
#include "lib/support/diagnostic.h"
#include "lib/support/status.h"

namespace hlo {

// The result shape that follows from the operands, attributes and callees, with the layout that XLA
// infers, or why they do not fit together. The error has no location. Any operation is safe to ask
// about, however malformed.
//
// `operation.shape` may be null. A rule takes from it what the rest leaves open, such as the sizes
// of a reshape or the element type of a convert or a dot, and fails if it needs it and it is null.
absl::StatusOr<Shape> InferShape(const Operation& operation);

// What is wrong if `instruction` breaks its rule, or does not have the shape that the rule gives.
// The notes point at the operands and callees involved.
std::optional<Diagnostic> FindShapeFault(const Instruction& instruction);

}  // namespace hlo
