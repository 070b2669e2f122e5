// Shrinks a module for as long as it stays interesting, such as by crashing a pass.

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "lib/ir/module.h"
#include "lib/support/status.h"

namespace hlo {

// A valid module and its text, with all constants in full.
struct ReductionCandidate {
  const Module& module;
  const std::string& text;
  std::string_view step;  // What made it, such as "inline callees".
};

class ReductionJudge {
 public:
  virtual ~ReductionJudge() = default;

  // Each candidate is smaller than the last interesting one, and none comes twice.
  virtual absl::StatusOr<bool> IsInteresting(const ReductionCandidate& candidate) = 0;
  // Ends the search early, with the best so far.
  virtual bool ShouldStop() const { return false; }
};

// `module` must be valid, and is taken to be interesting. Unless the judge stops it, the search
// ends when no single step gives an interesting module. It is repeatable if the judge is.
absl::StatusOr<std::unique_ptr<Module>> ReduceModule(const Module& module, ReductionJudge& judge);

}  // namespace hlo
