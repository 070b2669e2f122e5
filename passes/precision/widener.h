// Makes the instructions that compute in a narrow type compute in a wider one, and convert back.

#pragma once

#include "lib/rewrite/editor.h"

namespace hlo {

// Whether an instruction only stores, passes or converts its values, has a side effect, is
// asynchronous, or would mean something else on other types.
bool KeepsItsTypes(const Instruction& instruction);

// Widens all that `stays` does not spare. Each result is converted back at once, but a reducer of
// floats accumulates in `wide`. `wide` must hold every value of `narrow`.
void WidenType(Editor& editor, ElementType narrow, ElementType wide,
               bool (*stays)(const Instruction&) = KeepsItsTypes);

}  // namespace hlo
