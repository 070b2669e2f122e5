// The heap behind operator new in the hlo-opt program. The library leaves its host's alone.
//
// Each thread keeps a free list for each small size, and so takes no lock but once in dozens of
// calls. All memory comes from malloc, so that small and large blocks share the same huge pages.
// What has held small blocks is reused for the same size only, by any thread, and never given back.

#pragma once

#include <cstddef>

namespace hlo::heap {

// Aligned for any type, as by malloc. Throws std::bad_alloc.
void* Allocate(size_t bytes);

// `memory` is null, or from Allocate on any thread.
void Free(void* memory) noexcept;

}  // namespace hlo::heap
