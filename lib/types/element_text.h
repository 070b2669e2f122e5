// The text forms of the elements of an array.

#pragma once

#include <cstdint>

#include "lib/support/output.h"
#include "lib/types/float_text.h"
#include "lib/types/literal.h"

namespace hlo {

// As in a scalar constant: `1.5`, `true`, `(1, -2)`.
void PrintElement(const Literal& array, int64_t i, Output& out,
                  Fidelity fidelity = Fidelity::kAsXla);

// Those from `first` up to `last` as in a list, with `, ` between them: `1, 0` for two preds.
void PrintElements(const Literal& array, int64_t first, int64_t last, Fidelity fidelity,
                   Output& out);

}  // namespace hlo
