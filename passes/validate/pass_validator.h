// Checks that each pass of a pipeline keeps the module's meaning.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/validate/validation.h"
#include "passes/pipeline.h"

namespace hlo {

// Holds each pass to what it says that it keeps. Ends the run at the first that does not, with an
// error that names the pass, and the rule if it has rules. Otherwise it tells `log` what was and
// was not checked.
class PassValidator : public PassObserver {
 public:
  // `context` is that of the pipeline.
  PassValidator(const ValidationOptions& options, PassContext context, Output& log)
      : options_(options), context_(std::move(context)), log_(log) {}

  // As ValidationOptions::arguments, for those that come with the module.
  void set_arguments(std::vector<Literal> arguments) { options_.arguments = std::move(arguments); }

  absl::Status BeforePipeline(const Module& module) override;
  absl::Status AfterPass(const Pass& pass, const Module& module, bool changed) override;
  absl::Status AfterPipeline(const Module& module) override;

  // After the pipeline: compares a module with what its text, or another form of it, reads back as.
  absl::Status CheckReadBack(const Module& written, const Module& read);

  // False if some change could be shown neither right nor wrong.
  bool checked_everything() const { return checked_everything_; }

 private:
  // With patterns, what is compared is a module's meaning, in which their custom calls are written
  // out. It is then kept beside the module itself.
  struct State {
    Snapshot& compared() { return meaning ? *meaning : written; }

    Snapshot written;
    std::optional<Snapshot> meaning = {};
  };

  absl::StatusOr<State> StateOf(const Module& module) const;
  absl::Status Blame(const Pass& pass, Fault fault);
  // Runs `pass` again on the last good module, with at most `rules.limit` of its rules.
  std::optional<Fault> Retry(const Pass& pass, RuleLog& rules);
  void Note(std::string line);

  ValidationOptions options_;
  PassContext context_;
  Output& log_;
  std::optional<State> last_good_;
  bool changed_ = false;
  bool checked_everything_ = true;
  std::vector<std::string> notes_;
};

}  // namespace hlo
