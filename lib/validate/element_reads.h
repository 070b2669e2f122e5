// Which elements of its operands one element of an instruction is made from.

#pragma once

#include <cstdint>
#include <vector>

#include "lib/ir/instruction.h"

namespace hlo::validate {

struct ElementRule {
  enum class Kind : uint8_t {
    kNone,     // It can only be computed as a whole.
    kIota,     // From nothing.
    kMove,     // It is one element of one operand.
    kMap,      // The operation itself, on one element of each operand.
    kFold,     // The reducer, over `width` elements of the first operand.
    kProduct,  // The sum of the products of `width` elements of two operands.
  };

  Kind kind = Kind::kNone;
  // The operands after this many are needed whole. They are indices, or an initial value.
  int64_t read_operands = 0;
  double width = 1;
};

ElementRule RuleFor(const Instruction& instruction);

// For padding, and for an operand that an element does not come from.
inline constexpr int64_t kNotRead = -1;

// For each operand that is read, `width` row-major positions for each of `positions`.
using Reads = std::vector<std::vector<int64_t>>;

// `whole_operands` are the values of the operands that are needed whole.
Reads FindReads(const Instruction& instruction, absl::Span<const Literal> whole_operands,
                absl::Span<const int64_t> positions);

}  // namespace hlo::validate
