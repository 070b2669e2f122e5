// Words a fault in an instruction. Whatever a message mentions gets a note that points at it:
//
//   Describe("needs an array, but got {}", {operand})

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

#include "absl/types/span.h"
#include "lib/ir/computation.h"
#include "lib/support/diagnostic.h"

namespace hlo {

// An instruction by its opcode and name.
struct Cited {
  const Instruction* instruction;
};

// A plain instruction stands for its shape, and a computation for its name. Shapes print without
// layouts; long tuples and lists are cut short.
using MessageArgument =
    std::variant<int64_t, std::string_view, absl::Span<const int64_t>, ElementType, Opcode, Shape,
                 const Instruction*, Cited, const Computation*>;

// `format` with each `{}` replaced by the next argument. The result has no location.
Diagnostic Describe(std::string_view format, absl::Span<const MessageArgument> arguments);

// `predicate` made into a sentence about `subject`, at its location.
Diagnostic About(const Instruction& subject, Diagnostic predicate);

// "1 operand", "2 operands".
std::string Counted(int64_t count, std::string_view noun);

}  // namespace hlo
