#include "passes/validate/pass_validator.h"

#include <memory>
#include <utility>

#include "absl/algorithm/container.h"
#include "lib/patterns/pattern_set.h"
#include "lib/support/diagnostic.h"
#include "lib/verify/verifier.h"

namespace hlo {
namespace {

absl::Status ErrorFor(const Fault& fault, std::string_view culprit, const Module& module,
                      std::vector<Diagnostic::Note> notes) {
  absl::Status error = ToStatus(
      module.source(), {{fault.location, StrCat(culprit, ' ', fault.deed), std::move(notes)}});
  for (const std::string& line : fault.details) error = WithLine(error, StrCat("note: ", line));
  return error;
}

}  // namespace

absl::StatusOr<PassValidator::State> PassValidator::StateOf(const Module& module) const {
  if (context_.patterns == nullptr) return State{Snapshot(module)};
  HLO_ASSIGN_OR_RETURN(const std::unique_ptr<Module> meaning, context_.patterns->Unfolded(module));
  return State{Snapshot(module), Snapshot(*meaning)};
}

absl::Status PassValidator::BeforePipeline(const Module& module) {
  HLO_ASSIGN_OR_RETURN(last_good_, StateOf(module));
  return absl::OkStatus();
}

absl::Status PassValidator::AfterPass(const Pass& pass, const Module& module, bool changed) {
  if (!changed) {
    if (last_good_->written.Matches(module)) return absl::OkStatus();
    return Error("the pass ", pass.name, " changed the module, but reported no change");
  }
  if (const absl::Status valid = Verify(module); !valid.ok()) {
    return WithLine(valid, StrCat("note: the pass ", pass.name, " broke the module"));
  }
  HLO_ASSIGN_OR_RETURN(State state, StateOf(module));
  Verdict verdict =
      last_good_->compared().Compare(state.compared(), options_, pass.keeps(context_));
  if (verdict.fault) return Blame(pass, *std::move(verdict.fault));
  last_good_ = std::move(state);
  changed_ = true;
  checked_everything_ &= verdict.not_checked.empty();
  if (!verdict.checked.empty()) {
    Note(StrCat(pass.name, ": checked ", StrJoin(verdict.checked, "; ")));
  }
  for (const std::string& gap : verdict.not_checked)
    Note(StrCat(pass.name, ": not checked: ", gap));
  return absl::OkStatus();
}

absl::Status PassValidator::AfterPipeline(const Module& /*module*/) {
  if (!changed_) Note("no pass changed the module");
  for (const std::string& note : notes_) log_ << "validate: " << note << '\n';
  return absl::OkStatus();
}

absl::Status PassValidator::CheckReadBack(const Module& written, const Module& read) {
  if (const absl::Status valid = Verify(read); !valid.ok() && Verify(written).ok()) {
    return WithLine(valid, "note: that is the output to be written");
  }
  const Verdict verdict = CompareModules(written, read, options_);
  if (verdict.fault) return ErrorFor(*verdict.fault, "writing the module", written, {});
  checked_everything_ &= verdict.not_checked.empty();
  for (const std::string& gap : verdict.not_checked) {
    log_ << "validate: the output: not checked: " << gap << '\n';
  }
  return absl::OkStatus();
}

// The passes of a fix(...) say the same many times.
void PassValidator::Note(std::string line) {
  if (!absl::c_linear_search(notes_, line)) notes_.push_back(std::move(line));
}

std::optional<Fault> PassValidator::Retry(const Pass& pass, RuleLog& rules) {
  const std::unique_ptr<Module> module = last_good_->written.module().Clone();
  PassContext context = context_;
  context.rules = &rules;
  if (!pass.Run(*module, context).ok() || rules.total == 0 || !Verify(*module).ok()) {
    return std::nullopt;
  }
  absl::StatusOr<State> state = StateOf(*module);
  if (!state.ok()) return std::nullopt;
  return last_good_->compared().Compare(state->compared(), options_, pass.keeps(context_)).fault;
}

absl::Status PassValidator::Blame(const Pass& pass, Fault fault) {
  // Bisects for the fewest rule applications that show a fault. The last of them is the culprit.
  RuleLog culprit;
  const bool has_rules = Retry(pass, culprit).has_value();
  for (int64_t good = 0; has_rules && culprit.total - good > 1;) {
    const int64_t limit = good + (culprit.total - good) / 2;
    RuleLog rules = {.limit = limit};
    std::optional<Fault> found = Retry(pass, rules);
    if (!found || rules.total >= culprit.total) {
      good = limit;
    } else {
      fault = *std::move(found);
      culprit = rules;
    }
  }

  std::vector<Diagnostic::Note> notes;
  if (has_rules) {
    notes.push_back(
        {culprit.last_location, StrCat("its rule ", culprit.last_rule, " did that, applied here")});
  }
  return ErrorFor(fault, StrCat("the pass ", pass.name), last_good_->written.module(),
                  std::move(notes));
}

}  // namespace hlo
