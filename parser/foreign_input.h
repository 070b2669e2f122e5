// Explains a syntax error whose real cause is that the input is not whole HLO text.

#pragma once

#include <string_view>

#include "lib/support/diagnostic.h"

namespace hlo {

// `text` is what was read as one module, and starts at `start`. Gives `error` itself if no other
// cause shows.
Diagnostic ExplainSyntaxError(Diagnostic error, std::string_view text, Location start);

}  // namespace hlo
