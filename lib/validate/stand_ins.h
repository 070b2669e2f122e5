// Made-up values for operations whose real ones are out of reach.

#pragma once

#include <cstdint>

#include "lib/ir/instruction.h"
#include "lib/validate/samples.h"

namespace hlo::validate {

// A custom call that the interpreter does not know, or an unknown opcode or attribute.
bool IsUnknownCall(const Instruction& instruction);
// `rng`, or the state that its expansion draws from.
bool IsRandom(const Instruction& instruction);

// Also true for what the interpreter could run as a single device would: there an all-reduce is
// its operand, and a pass that dropped one would go unnoticed.
bool NeedsStandIn(const Instruction& instruction);

// Whether it has a side effect of its own. An annotation has none, whatever it says, and an
// asynchronous collective has just that of its synchronous form.
bool IsEffect(const Instruction& instruction);
// A collective that has a side effect only by its channel. dce can be asked to remove a dead one.
bool IsOptionalEffect(const Instruction& instruction);

// Depends on the signature, the sample and every element of the operands, and on floats smoothly,
// so that rounding in an operand stays small in the result.
Literal StandInValue(const Instruction& instruction, uint64_t signature,
                     absl::Span<const Literal> operands, const Sample& sample);

}  // namespace hlo::validate
