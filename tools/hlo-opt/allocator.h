// Fits the C library's allocator to a process that handles one file and ends.

#pragma once

#include <string>

namespace hlo {

// `path` is the input, or "-". It only changes speed, and only with glibc.
void TuneAllocatorFor(const std::string& path);

}  // namespace hlo
