// Shares the work of lowering between instructions that differ only in their operands, as those in
// the layers of a model do.

#pragma once

#include <functional>

#include "lib/build/value.h"

namespace hlo {

// Gives the values that `lower` gives, but asks it once for each form. So `lower` may look at
// nothing but an instruction's opcode, attributes, shape and operand shapes, and must spell out a
// callee that is elementwise. The result is for one run of a pass.
std::function<Value(Instruction&)> OncePerForm(std::function<Value(Instruction&)> lower);

}  // namespace hlo
