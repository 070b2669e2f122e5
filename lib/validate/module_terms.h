// Turns a module into terms. Calls, fusions and asynchronous wrappers are unfolded, tuples are seen
// through, and combined collectives are taken apart. So most passes leave the term of a module's
// result as it is, at any size of arrays.

#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "lib/validate/loop_plan.h"
#include "lib/validate/terms.h"

namespace hlo::validate {

struct ModuleTerms {
  using Index = std::vector<std::pair<uint64_t, TermId>>;

  TermId result = 0;
  std::vector<TermId> effects;
  // Each instruction's term, operands first, by a hash of the names of the calls that lead to it
  // and of its name, or of its shape and its place in the source.
  Index by_name;
  Index by_place;
};

// Fails if the calls nest too deeply, or unfold to too much.
absl::StatusOr<ModuleTerms> AddTerms(const Module& module, const LoopPlan& loops, TermGraph& graph);

}  // namespace hlo::validate
