// What -O stands for.

#pragma once

#include <string_view>

namespace hlo {

inline constexpr std::string_view kStandardPipeline = "call-inliner,dce";

}  // namespace hlo
