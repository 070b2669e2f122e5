// Prints the parts of one text on several threads.

#pragma once

#include <cstddef>

#include "absl/functional/function_ref.h"
#include "lib/support/output.h"

namespace hlo {

// As calling `print(index, out)` for each index below `count`, on at most `threads` threads. Only
// this one touches `out`, and only a few parts for each thread wait in memory. One of the other
// threads, if any, starts by calling `prepare`. If a call throws, so does this.
void PrintInParallel(
    size_t count, int threads, Output& out, absl::FunctionRef<void(size_t, Output&)> print,
    absl::FunctionRef<void()> prepare = [] {});

}  // namespace hlo
