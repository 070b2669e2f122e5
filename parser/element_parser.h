// The grammar of one element of a literal.

#pragma once

#include <cstdint>

#include "lib/types/element_type.h"
#include "parser/scanner.h"

namespace hlo {

// An element as a Literal stores it. Only a complex number has a second part.
struct ElementBits {
  uint64_t first = 0;
  uint64_t second = 0;
};

// Fails if the value does not fit the array type `type`.
ElementBits ReadElement(Scanner& in, ElementType type);

}  // namespace hlo
