// Starting threads, and sharing independent pieces of work between them.

#pragma once

#include <cstddef>
#include <functional>
#include <thread>

#include "absl/functional/function_ref.h"

namespace hlo {

// For an option that gives the most threads to use, or 0 for one on each core that the process may
// run on.
int ThreadLimit(int threads);

// Runs `work` on a new thread, which is not joinable if the system grants none.
std::thread StartThread(std::function<void()> work);

// Calls `work` once for each index below `count`, on this thread and on others, of which there are
// at most ThreadLimit(threads) in all. If a call throws, so does this, and later ones are left out.
void ForEachInParallel(size_t count, int threads, absl::FunctionRef<void(size_t)> work);

}  // namespace hlo
