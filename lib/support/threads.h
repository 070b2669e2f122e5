// Starting threads, and sharing independent pieces of work between them.

#pragma once

#include <cstddef>

#include "absl/functional/function_ref.h"

namespace hlo {

// What two threads write to is kept this far apart.
inline constexpr size_t kCacheLineBytes = 64;

// For an option that gives the most threads to use, or 0 for one on each core that the process may
// run on.
int ThreadLimit(int threads);

// For a short-lived program: the threads that help this one wait for more work instead of ending.
void KeepThreadsForever();

// Calls `work(0)` on this thread, and offers `work(1)` to `work(count - 1)` to others. A call that
// has not begun when the first one ends is left out. If a call throws, so does this, after all have
// ended.
void OnThreads(int count, absl::FunctionRef<void(int)> work);

// Calls `work` once for each index below `count`, on this thread and on others, of which there are
// at most ThreadLimit(threads) in all. If a call throws, so does this, and later ones are left out.
void ForEachInParallel(size_t count, int threads, absl::FunctionRef<void(size_t)> work);

}  // namespace hlo
