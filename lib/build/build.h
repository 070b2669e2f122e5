// All that is needed to write down a value. value.h says what one is.

#pragma once

#include "lib/build/arrays.h"        // IWYU pragma: export
#include "lib/build/control_flow.h"  // IWYU pragma: export
#include "lib/build/elementwise.h"   // IWYU pragma: export
#include "lib/build/matrices.h"      // IWYU pragma: export
#include "lib/build/reductions.h"    // IWYU pragma: export
#include "lib/build/value.h"         // IWYU pragma: export
