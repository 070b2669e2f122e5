// The words that HLO text reads as names only with a `%` in front.

#pragma once

#include <algorithm>
#include <string_view>

#include "lib/types/element_type.h"

namespace hlo {

[[gnu::noinline]] inline bool IsKeyword(std::string_view word) {
  if (word.find('.') != std::string_view::npos) return false;
  static constexpr std::string_view kKeywords[] = {"true",
                                                   "false",
                                                   "inf",
                                                   "nan",
                                                   "HloModule",
                                                   "ENTRY",
                                                   "ROOT",
                                                   "FileNames",
                                                   "FunctionNames",
                                                   "FileLocations",
                                                   "StackFrames",
                                                   "maximal",
                                                   "replicated",
                                                   "manual",
                                                   "unknown",
                                                   "unreduced",
                                                   "last_tile_dim_replicate",
                                                   "shard_as",
                                                   "shard_like"};
  return std::find(std::begin(kKeywords), std::end(kKeywords), word) != std::end(kKeywords) ||
         FindElementType(word).has_value();
}

}  // namespace hlo
