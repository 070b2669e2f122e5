// Where each element comes from, for the instructions that only move elements.

#pragma once

#include <cstdint>

#include "lib/ir/instruction.h"

namespace hlo::validate {

// How many of its operands it takes elements from; the others are indices. 0 if it does not just
// move elements. Its operands and its result are static arrays.
int64_t MovedOperandCount(const Instruction& instruction);

struct ElementSource {
  size_t operand;
  int64_t position;  // Row-major.
};

ElementSource SourceOf(const Instruction& instruction, absl::Span<const Literal> indices,
                       int64_t position);

}  // namespace hlo::validate
