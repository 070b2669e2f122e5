// What -O stands for.

#pragma once

#include <string_view>

namespace hlo {

inline constexpr std::string_view kStandardPipeline =
    "call-inliner,dce,computation-deduplicator{share_all},zero_sized_hlo_elimination,"
    "fix(algsimp,cse{merge_iotas},constant_folding,reshape-mover,tuple-simplifier,simplify-sorts,"
    "while-loop-constant-sinking,simplify-while-loops,simplify-conditional,dce,"
    "computation-deduplicator{share_all})";

}  // namespace hlo
