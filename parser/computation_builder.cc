// BodyBuilder's computations.

#include <algorithm>
#include <utility>

#include "lib/support/spelling.h"
#include "parser/body_builder.h"
#include "parser/scanner.h"

namespace hlo {

Computation* BodyBuilder::NewComputation(std::string_view name, Location location) {
  Computation* computation = module_.NewComputation(name);
  computation->set_location(location);
  return computation;
}

void BodyBuilder::Open(Computation* computation) {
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

void BodyBuilder::OpenNamed(const Heading& heading) {
  Computation* computation = NewComputation(heading.name, heading.location);
  if (loose_ends_ == nullptr) return OpenNamed(heading, computation);
  Open(computation);
  loose_ends_->opened.push_back({heading, computation});
  Postpone(Step::Kind::kOpen, {});
}

void BodyBuilder::OpenNamed(const Heading& heading, Computation* computation) {
  if (heading.entry_word.known() && module_.entry() != nullptr) {
    FailWithNote(module_.entry()->location(), "the first one is here", heading.entry_word,
                 "a module has only one ENTRY");
  }
  if (const Computation* earlier = FindComputation(heading.name)) {
    FailWithNote(earlier->location(), "the first definition is here", heading.location,
                 "the computation ", Mention{heading.name}, " is defined twice");
  }
  heading_ = heading;
  Open(computation);
}

void BodyBuilder::CloseNamed(std::string_view thread) {
  if (loose_ends_ != nullptr) {
    Postpone(Step::Kind::kClose, {thread});
    if (loose_ends_->first_body) {
      // At once, since each body with a gap could take memory for all of the text.
      RequireAllParameters(*scope_->computation());
    } else {
      loose_ends_->first_body = std::exchange(*scope_, {});
    }
    scope_ = nullptr;
    depth_ = 0;
    return;
  }
  Computation* computation = last_named_ = Close();
  const Instruction& root = *computation->root();
  if (heading_.result && !Compatible(heading_.result, root.shape())) {
    FailWithNote(root.location(), "the root is here", computation->location(),
                 "the signature gives the result ", WithoutLayout{heading_.result},
                 ", but the root is ", WithoutLayout{root.shape()});
  }
  Join(computation);
  computations_.emplace(heading_.name, computation);
  computation->set_execution_thread(thread);
  if (heading_.entry_word.known()) module_.set_entry(computation);
  appended_scopes_.clear();
}

void BodyBuilder::OpenInPlace(Location location) {
  RequireWholeText();
  Open(NewComputation("_", location));
}

void BodyBuilder::CloseInPlace(CalleeRole role) {
  open_callees_.push_back({role, Close()});
  Join(open_callees_.back().computation);
}

void BodyBuilder::OpenLone(Location location) {
  held_back_.emplace();
  OpenInPlace(location);
}

void BodyBuilder::CloseLone() {
  module_.set_entry(assembler_.AddComputation(Close()));
  for (Computation* computation : *held_back_) assembler_.AddComputation(computation);
}

void BodyBuilder::Finish() {
  if (module_.entry() == nullptr) module_.set_entry(last_named_);
  async_chains_.Finish();
  NameElements();
}

void BodyBuilder::Join(Computation* computation) {
  if (held_back_) {
    held_back_->push_back(computation);
  } else {
    assembler_.AddComputation(computation);
  }
}

Computation* BodyBuilder::FindComputation(std::string_view name) const {
  const auto found = computations_.find(name);
  return found != computations_.end() ? found->second : nullptr;
}

void BodyBuilder::AddCallee(CalleeRole role, std::string_view name) {
  if (role == CalleeRole::kInUnknownAttribute) RequireWholeText();
  if (loose_ends_ != nullptr) return Postpone(Step::Kind::kCallee, {name}, role);
  Computation* callee = FindComputation(name);
  if (callee != nullptr || role == CalleeRole::kInUnknownAttribute) {
    return open_callees_.push_back({role, callee});
  }
  std::vector<std::string_view> defined;
  for (const auto& entry : computations_) defined.push_back(entry.first);
  FailOnUndefined(name, "computation", defined);
}

void BodyBuilder::FailOnUndefined(std::string_view name, std::string_view kind,
                                  absl::Span<const std::string_view> defined) const {
  const char* const start = name.data() - (name.data()[-1] == '%' ? 1 : 0);
  FailAt({static_cast<uint32_t>(start - module_.source()->text().data())}, "no ", kind, " named ",
         Mention{name}, " is defined before this",
         kind == "instruction" ? " in the same computation" : "", DidYouMean(name, defined));
}

}  // namespace hlo
