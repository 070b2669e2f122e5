// Decides which calls the inliner may take.

#include "passes/calls/call_filter.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "lib/analysis/conventions.h"
#include "re2/re2.h"

namespace hlo {
namespace {

// Null for the empty pattern.
absl::StatusOr<std::shared_ptr<const RE2>> CompileNamePattern(std::string_view option,
                                                              const std::string& pattern) {
  if (pattern.empty()) return nullptr;
  auto compiled = std::make_shared<const RE2>(pattern, RE2::Quiet);
  if (!compiled->ok()) return Error("option ", option, " of call-inliner: ", compiled->error());
  return compiled;
}

bool NameMatches(const Computation& callee, const RE2& pattern) {
  return RE2::PartialMatch({callee.name().data(), callee.name().size()}, pattern);
}

}  // namespace

absl::StatusOr<CallFilter> CallFilter::Create(const CallInlinerOptions& options) {
  CallFilter filter(options);
  HLO_ASSIGN_OR_RETURN(filter.only_, CompileNamePattern("only", options.only));
  HLO_ASSIGN_OR_RETURN(filter.except_, CompileNamePattern("except", options.except));
  return filter;
}

bool CallFilter::Allows(const Instruction& instruction) const {
  if (!instruction.Is(Opcode::kCall) || instruction.is_opaque()) return false;
  const Computation& caller = *instruction.parent();
  if (caller.async_start() != nullptr) return false;
  if (caller.is_fused() && caller.module().config().is_scheduled) return false;
  if (options_->conservative && IsPinned(instruction)) return false;
  const bool is_shared = instruction.callee()->call_sites().size() > 1;
  const bool asks_to_stay = InlineRequest(instruction) == false ||
                            !instruction.backend_config().empty() ||
                            IsManualBody(*instruction.callee());
  if (asks_to_stay && !options_->force) return false;
  return (InlineRequest(instruction) == true || !(options_->single_call_site && is_shared)) &&
         !IsPreservedComposite(instruction) && AllowsCallee(*instruction.callee());
}

bool CallFilter::IsPreservedComposite(const Instruction& call) const {
  const std::vector<std::string>& names = options_->composites_to_preserve;
  return call.Get(attr::kIsComposite) &&
         std::find(names.begin(), names.end(), call.FrontendAttribute("composite.name")) !=
             names.end();
}

bool CallFilter::AllowsCallee(const Computation& callee) const {
  return (only_ == nullptr || NameMatches(callee, *only_)) &&
         (except_ == nullptr || !NameMatches(callee, *except_));
}

bool MayInline(const Instruction& instruction, const CallInlinerOptions& options) {
  const absl::StatusOr<CallFilter> filter = CallFilter::Create(options);
  return filter.ok() && filter->Allows(instruction);
}

}  // namespace hlo
