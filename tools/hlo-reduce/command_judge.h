// Judges candidates by running the user's command on them.

#pragma once

#include <cstdint>
#include <string>

#include "lib/driver/module_format.h"
#include "lib/reduce/reducer.h"
#include "lib/support/subprocess.h"

namespace hlo {

struct JudgeOptions {
  std::string command;       // Shell text, to which the candidate's path is one more argument.
  std::string output = "-";  // A file is kept up to date with the best candidate.
  SubprocessOptions run;
  bool quiet = false;
};

class CommandJudge : public ReductionJudge {
 public:
  // Candidates are written into `folder`.
  CommandJudge(JudgeOptions options, const TemporaryFolder& folder);

  // Fails unless the command accepts the module that the search starts from.
  absl::Status Start(const Module& module);
  absl::StatusOr<bool> IsInteresting(const ReductionCandidate& candidate) override;
  bool ShouldStop() const override { return CaughtInterrupt() != 0; }
  // Writes the best candidate, if that is still to do, and a summary.
  absl::Status Finish();

 private:
  absl::StatusOr<SubprocessResult> RunOn(const ReductionCandidate& candidate);
  // Keeps the candidate that was run last.
  absl::Status Keep(const ReductionCandidate& candidate);
  void Report(const std::string& line);
  void ShowStatus(const std::string& line);

  JudgeOptions options_;
  ModuleFormat format_;  // That of the output, so the test sees what is kept.
  std::string candidate_path_;
  std::string last_bytes_;
  std::string best_bytes_;
  int64_t first_instructions_ = 0;
  int64_t best_instructions_ = 0;
  int64_t tests_ = 0;
  int64_t timeouts_ = 0;
};

}  // namespace hlo
