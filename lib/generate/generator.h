// Random valid modules, for testing passes.

#pragma once

#include <cstdint>
#include <string>

namespace hlo {

// The text of a small module that runs quickly. A seed gives the same text on every platform.
//
// The modules have calls, fusions, loops, conditionals, async wrappers, side effects, control
// edges, schedules, shardings, layouts and bitcasts that read them, run-time sizes with and
// without a mark, empty arrays, and most element types. They favour what passes look for: repeated
// values, special constants, dead code and idle operations.
std::string GenerateModule(uint64_t seed);

}  // namespace hlo
