// Made-up values for operations whose real ones are out of reach.

#pragma once

#include <cstdint>

#include "lib/ir/instruction.h"
#include "lib/validate/samples.h"

namespace hlo::validate {

// Also true for what the interpreter could run as a single device would: there an all-reduce is
// its operand, and a pass that dropped one would go unnoticed.
bool NeedsStandIn(const Instruction& instruction);

// A custom call that only tells the partitioner about its operand, and so gives that or nothing.
bool IsAnnotation(const Instruction& instruction);

// Whether it has a side effect of its own. An annotation has none, whatever it says.
bool IsEffect(const Instruction& instruction);
// A collective that has a side effect only by its channel. dce can be asked to remove a dead one.
bool IsOptionalEffect(const Instruction& instruction);

// A hash of what the instruction does, apart from its callees. It is the same in every process, and
// ignores what passes may change: names, layouts and the numbers of channels. Elided constants are
// told apart by their place in the source.
uint64_t Signature(const Instruction& instruction);

// Depends on the signature, the sample and every element of the operands, and on floats smoothly,
// so that rounding in an operand stays small in the result.
Literal StandInValue(const Instruction& instruction, absl::Span<const Literal> operands,
                     const Sample& sample);

}  // namespace hlo::validate
