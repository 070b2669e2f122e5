// The names in a proto, which unlike those of text may be anything, and are not made unique.

#pragma once

#include <string_view>

#include "lib/ir/module.h"

namespace hlo::proto {

// `name` itself if text can have it, and otherwise XLA's replacement, saved in `module`.
// It is faster with the `limit` up to which the bytes after the name may be read.
std::string_view Sanitized(std::string_view name, Module& module, const char* limit = nullptr);

// Refuses two instructions, or two computations, of one name.
void RequireDistinctNames(const Module& module);

}  // namespace hlo::proto
