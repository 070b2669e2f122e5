// Makes the instructions that compute in a narrow type compute in a wider one, and convert back.

#pragma once

#include "lib/rewrite/editor.h"

namespace hlo {

// Afterwards `narrow` is only stored, passed and converted, except by what has a side effect or is
// asynchronous. Each result is converted back at once, but a reducer accumulates in `wide`. `wide`
// must hold every value of `narrow`.
void WidenType(Editor& editor, ElementType narrow, ElementType wide);

}  // namespace hlo
