// Decides which calls the inliner may take.

#pragma once

#include <memory>

#include "lib/ir/module.h"
#include "lib/support/status.h"
#include "passes/calls/call_inliner.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace hlo {

class CallFilter {
 public:
  // `options` must outlive the filter. Fails on a malformed regular expression.
  static absl::StatusOr<CallFilter> Create(const CallInlinerOptions& options);

  // See MayInline.
  bool Allows(const Instruction& instruction) const;

 private:
  explicit CallFilter(const CallInlinerOptions& options) : options_(&options) {}

  bool IsPreservedComposite(const Instruction& call) const;
  bool AllowsCallee(const Computation& callee) const;

  const CallInlinerOptions* options_;
  std::shared_ptr<const re2::RE2> only_;
  std::shared_ptr<const re2::RE2> except_;
};

}  // namespace hlo
