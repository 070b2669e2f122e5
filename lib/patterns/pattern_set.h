// A vendor's rewrites, written in HLO: see docs/patterns.md. LoadPatterns (lib/driver/patterns.h)
// reads them, and the pass `rewrite` applies those that its context points to.

#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lib/inspect/cost.h"
#include "lib/rewrite/pass_context.h"
#include "lib/validate/validation.h"

namespace hlo {
namespace patterns {
struct Pattern;
}  // namespace patterns

// Immutable, and safe to share between threads. Each use takes time linear in the module.
class PatternSet {
 public:
  using Parser = absl::StatusOr<std::unique_ptr<Module>> (*)(std::shared_ptr<const Source>);

  // Checks each pair on small sizes, and fails at the first that is wrong.
  static absl::StatusOr<PatternSet> Read(const std::shared_ptr<const Source>& source, Parser parse,
                                         const ValidationOptions& options = {});

  // Users go before their operands, and at each the first pattern that matches wins. What it adds
  // is not visited. The names in the context's rule log last as long as the set.
  PassResult Apply(Module& module, const PassContext& context = {}) const;
  // Notes on what Apply would do with each pattern at the instruction of this name, and why.
  absl::StatusOr<std::string> Explain(const Module& module, std::string_view instruction,
                                      const PassContext& context = {}) const;

  // A copy in which each custom call that a pattern defines is written out as its meaning.
  absl::StatusOr<std::unique_ptr<Module>> Unfolded(const Module& module) const;
  // Counts such a call as its meaning. The result refers to the set, and belongs to one thread.
  CallFlops FlopsOfCalls() const;

 private:
  std::vector<std::shared_ptr<const patterns::Pattern>> patterns_;
};

}  // namespace hlo
