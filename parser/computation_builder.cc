// BodyBuilder's computations.

#include <algorithm>

#include "lib/support/spelling.h"
#include "parser/body_builder.h"
#include "parser/scanner.h"

namespace hlo {

void BodyBuilder::TakeComputationStep(const Step& step) {
  switch (step.kind) {
    case Step::Kind::kCallee:
      return open_callees_.push_back({step.role, ResolveCallee(step)});
    case Step::Kind::kOpen:
      if (const Computation* earlier = FindComputation(step.name)) {
        FailWithNote(earlier->location(), "the first definition is here", step.location,
                     "the computation ", Mention{step.name}, " is defined twice");
      }
      return Open(step.name, step.location);
    case Step::Kind::kClose:
      return CloseNamed(step);
    case Step::Kind::kThread:
      return last_named_->set_execution_thread(step.name);
    case Step::Kind::kEntry:
      return module_.set_entry(last_named_);
    case Step::Kind::kOpenLone:
      held_back_.emplace();
      [[fallthrough]];
    case Step::Kind::kOpenInPlace:
      return Open("_", step.location);
    case Step::Kind::kCloseInPlace:
      open_callees_.push_back({step.role, Close()});
      return Join(open_callees_.back().computation);
    default:
      return CloseLone();
  }
}

void BodyBuilder::Open(std::string_view name, Location location) {
  Computation* computation = module_.NewComputation(name);
  computation->set_location(location);
  if (depth_ == scopes_.size()) scopes_.emplace_back();
  scope_ = &scopes_[depth_++];
  scope_->Reset(computation);
}

Computation* BodyBuilder::Close() {
  Computation* computation = scope_->computation();
  RequireAllParameters(*computation);
  if (computation->instruction_count() == 0) {
    FailAt(computation->location(), "a computation needs at least one instruction");
  }
  if (computation->root() == nullptr) {
    computation->set_root(computation->instruction(computation->id_bound() - 1));
  }
  scope_ = --depth_ == 0 ? nullptr : &scopes_[depth_ - 1];
  return computation;
}

void BodyBuilder::CloseNamed(const Step& step) {
  Computation* computation = last_named_ = Close();
  const Instruction& root = *computation->root();
  if (step.shape && !Compatible(step.shape, root.shape())) {
    FailWithNote(root.location(), "the root is here", computation->location(),
                 "the signature gives the result ", WithoutLayout{step.shape}, ", but the root is ",
                 WithoutLayout{root.shape()});
  }
  Join(computation);
  computations_.emplace(step.name, computation);
}

void BodyBuilder::CloseLone() {
  module_.set_entry(names_.AddComputation(Close()));
  for (Computation* computation : *held_back_) names_.AddComputation(computation);
}

void BodyBuilder::Join(Computation* computation) {
  if (held_back_) {
    held_back_->push_back(computation);
  } else {
    names_.AddComputation(computation);
  }
}

Computation* BodyBuilder::FindComputation(std::string_view name) const {
  const auto found = computations_.find(name);
  return found != computations_.end() ? found->second : nullptr;
}

Computation* BodyBuilder::ResolveCallee(const Step& step) const {
  Computation* callee = FindComputation(step.name);
  if (callee != nullptr || step.role == CalleeRole::kInUnknownAttribute) return callee;
  std::vector<std::string_view> defined;
  for (const auto& entry : computations_) defined.push_back(entry.first);
  FailOnUndefined(step.name, "computation", defined);
}

void BodyBuilder::FailOnUndefined(std::string_view name, std::string_view kind,
                                  absl::Span<const std::string_view> defined) const {
  const char* const start = name.data() - (name.data()[-1] == '%' ? 1 : 0);
  FailAt({static_cast<uint32_t>(start - module_.source()->text().data())}, "no ", kind, " named ",
         Mention{name}, " is defined before this",
         kind == "instruction" ? " in the same computation" : "", DidYouMean(name, defined));
}

}  // namespace hlo
