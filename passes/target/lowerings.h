// The passes that remove what a target lacks, and what calls for each.

#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "lib/analysis/target.h"
#include "passes/pipeline.h"

namespace hlo {

inline constexpr std::string_view kWideningPass = "widen-types";

struct Lowering {
  // The name of its pass, which lasts as long as the program.
  std::string_view name;
  // Whether it is meant for an instruction that the target does not allow. Null for one that
  // always runs, as the user's patterns do.
  std::function<bool(const Instruction&)> takes;
  Pass pass;
};

// `pass`, with `target` in its context.
Pass WithTarget(Pass pass, const std::shared_ptr<const Target>& target);

// In the order in which to try them: what one makes, mostly a later one removes.
std::vector<Lowering> LoweringsFor(const std::shared_ptr<const Target>& target);

// Repeats them a bounded number of times. Each runs only where it is called for, and counts what it
// has lowered among the context's rules.
Pipeline LoweringRounds(const std::shared_ptr<const Target>& target);

}  // namespace hlo
