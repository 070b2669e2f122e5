// The fast way through a large literal.

#pragma once

#include "lib/types/literal.h"
#include "parser/scanner.h"

namespace hlo {

// Fills `array`, of rank 1 or more, from the nested lists that are next, on up to in.threads()
// threads. It takes only valid text with one comma between any two elements, as printers write it.
// For any other it returns false and leaves `in` where it was, and `array` with any contents.
bool ReadRegularArray(Scanner& in, Literal& array);

}  // namespace hlo
