// Unpacks input that was compressed with gzip.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "lib/support/status.h"

namespace hlo::proto {

// Past this size, data may unpack to only so many times its own.
inline constexpr int64_t kAlwaysUnpackedBytes = int64_t{64} << 20;
inline constexpr int64_t kMaxGzipRatio = 100;

inline bool IsGzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

// Data beyond the limit is refused before any memory is taken for it.
absl::StatusOr<std::string> Gunzip(std::string_view packed);

}  // namespace hlo::proto
