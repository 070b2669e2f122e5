// Which results are an operand under another name, and which are written over one. Instructions
// must be valid. Tuples, loops and calls are not considered.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "lib/ir/module.h"

namespace hlo {

struct OperandPart {
  int64_t operand = 0;
  ShapeIndex index = {};
};

// The part of an operand that the leaf at `index` of the result merely passes on, if there is one.
std::optional<OperandPart> ForwardedPart(const Instruction& instruction, const ShapeIndex& index);

struct InPlaceUpdate {
  ShapeIndex output_index;
  int64_t operand = 0;
  ShapeIndex operand_index = {};
  // The dynamic-update-slice or scatter, which may be inside a fusion. Null for any other alias.
  const Instruction* update = nullptr;
};

std::vector<InPlaceUpdate> InPlaceUpdates(const Instruction& instruction);

// The operands whose memory the result can reuse, as each element is read before it is written. Of
// a tuple, member i reuses operand i.
absl::InlinedVector<int64_t, 2> ReusableOperands(const Instruction& instruction);

}  // namespace hlo
