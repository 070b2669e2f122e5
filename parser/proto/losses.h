// Finds what writing a module as a proto leaves out.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lib/ir/module.h"

namespace hlo::proto {

// As parts of a sentence. `written` is the module's binary proto.
std::vector<std::string> FindLosses(const Module& module, std::string_view written,
                                    bool in_text_format);

}  // namespace hlo::proto
