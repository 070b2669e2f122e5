// Recognises what a logger puts before each line of a module that it prints.

#pragma once

#include <cstddef>
#include <string_view>

namespace hlo {

size_t MatchLogPrefix(std::string_view line);

// The length of the prefix that `line` starts with, or 0. The forms are those of glog, of TSL,
// of Python's logging and of pytest:
//   I0312 09:15:02.123456 77 file.cc:9]
//   2025-03-12 09:15:02.123456: I file.cc:9]
//   INFO:absl:
//   E
inline size_t LogPrefixLength(std::string_view line) {
  // This runs on every line, and nearly all are ruled out by their first byte.
  return !line.empty() && line[0] >= '0' && line[0] <= 'Z' ? MatchLogPrefix(line) : 0;
}

}  // namespace hlo
