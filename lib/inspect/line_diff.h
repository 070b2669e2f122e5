// Compares two texts line by line.

#pragma once

#include <string_view>

#include "lib/support/output.h"

namespace hlo {

struct DiffText {
  std::string_view label;  // For the `---` or `+++` line.
  std::string_view text;
};

// Writes a unified diff that `patch` accepts, or nothing if the texts are equal. Both texts end
// with a newline or are empty. Each hunk is headed by the computation that it starts in.
//
// Time is n log n however much has changed. The price is that the diff is not always the shortest.
void PrintUnifiedDiff(DiffText before, DiffText after, Output& out);

}  // namespace hlo
