// The grammar of the values of an opcode's own attributes: one function for each value type.

#pragma once

#include "lib/ir/attributes.h"
#include "parser/scanner.h"

namespace hlo {

Attributes::Entry ReadAttributeValue(Scanner& in, AttributeId id);

// `{true,false}`.
std::vector<bool> ReadBools(Scanner& in);
LogMode ReadLogMode(Scanner& in);

}  // namespace hlo
