// Explains a syntax error whose real cause is that the input is not whole HLO text.

#pragma once

#include <cstddef>

#include "lib/support/diagnostic.h"

namespace hlo {

// What was read as one module goes from `start` to `end`. Gives `error` itself if no other cause
// shows.
Diagnostic ExplainSyntaxError(Diagnostic error, const Source& source, Location start, size_t end);

}  // namespace hlo
