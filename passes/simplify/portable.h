// Which values may be computed ahead of time, because every backend would compute the same.

#pragma once

#include "absl/types/span.h"
#include "lib/ir/instruction.h"

namespace hlo {

// Whether all backends agree on what an instruction computes, up to rounding. XLA's evaluator is
// known to differ from them where this is false.
bool HasPortableValue(const Instruction& x);

// Whether `result`, which the interpreter gave for `opcode` on `operands`, is what compiled code
// gives too. That may flush subnormals, and treats infinite complex numbers in its own way.
bool IsPortableResult(Opcode opcode, absl::Span<const Literal> operands, const Literal& result);

}  // namespace hlo
