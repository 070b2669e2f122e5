// What -O stands for.

#pragma once

#include <string_view>

namespace hlo {

// Sharing computations comes first, as it leaves less for all else to do. The loop and conditional
// simplifiers make new calls, so the inliner is repeated too.
inline constexpr std::string_view kStandardPipeline =
    "computation-deduplicator{share_all},call-inliner{conservative},zero_sized_hlo_elimination,"
    "fix(algsimp,constant_folding,tuple-simplifier,simplify-sorts,permutation_sort_simplifier,"
    "while-loop-constant-sinking,"
    "simplify-while-loops,simplify-conditional,cse{merge_iotas},all-gather-cse,"
    "reshape-mover,dce,computation-deduplicator{share_all},call-inliner{conservative})";

}  // namespace hlo
