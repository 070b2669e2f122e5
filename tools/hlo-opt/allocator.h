// Fits the C library's allocator to a process that handles one file and ends.

#pragma once

#include <string>
#include <vector>

namespace hlo {

// Guesses the input from the words of the command, so that it can come before all other work. It
// only changes speed, and only with glibc.
void TuneAllocatorFor(const std::vector<std::string>& arguments);

}  // namespace hlo
