#include "tools/hlo-reduce/command_judge.h"

#include <utility>

#include "lib/print/printer.h"
#include "lib/support/console.h"
#include "lib/support/file.h"
#include "parser/proto/writer.h"

namespace hlo {
namespace {

// The end of what a command wrote, as further lines of a message.
std::string Tail(std::string_view text) {
  constexpr size_t kMaxBytes = 2000;
  if (text.size() > kMaxBytes) text.remove_prefix(text.size() - kMaxBytes);
  if (text.ends_with('\n')) text.remove_suffix(1);
  return text.empty() ? "" : StrCat('\n', text);
}

}  // namespace

CommandJudge::CommandJudge(JudgeOptions options, const TemporaryFolder& folder)
    : options_(std::move(options)),
      format_(FormatOfPath(options_.output)),
      candidate_path_(StrCat(folder.path(), '/', ModuleFileName("candidate.hlo", format_))) {
  options_.command.erase(options_.command.find_last_not_of(" \t\n") + 1);
}

absl::Status CommandJudge::Start(const Module& module) {
  if (options_.command.empty()) return Error("--test needs a command");
  const std::string text = ToString(module);
  const ReductionCandidate start = {module, text, "start"};
  HLO_ASSIGN_OR_RETURN(const SubprocessResult result, RunOn(start));
  if (!result.succeeded()) {
    return Error("the test must exit with status 0 on the module as it is, but it ", result,
                 Tail(result.err));
  }
  first_instructions_ = module.instruction_count();
  return Keep(start);
}

absl::StatusOr<bool> CommandJudge::IsInteresting(const ReductionCandidate& candidate) {
  ShowStatus(StrCat("test ", tests_ + 1, ": ", candidate.step));
  HLO_ASSIGN_OR_RETURN(const SubprocessResult result, RunOn(candidate));
  if (result.end == SubprocessResult::End::kTimedOut) ++timeouts_;
  if (result.succeeded()) HLO_RETURN_IF_ERROR(Keep(candidate));
  return result.succeeded();
}

absl::Status CommandJudge::Finish() {
  Report(StrCat(ShouldStop() ? "interrupted: " : "done: ", first_instructions_, " instructions to ",
                best_instructions_, " in ", tests_, " tests",
                timeouts_ > 0 ? StrCat(", of which ", timeouts_, " timed out") : ""));
  return options_.output == "-" ? WriteFile("-", best_bytes_) : absl::OkStatus();
}

absl::StatusOr<SubprocessResult> CommandJudge::RunOn(const ReductionCandidate& candidate) {
  if (format_ == ModuleFormat::kHlo) {
    last_bytes_ = candidate.text;
  } else {
    const SerializeOptions options = {.text_format = format_ == ModuleFormat::kTextProto};
    HLO_ASSIGN_OR_RETURN(last_bytes_, SerializeModule(candidate.module, options));
  }
  HLO_RETURN_IF_ERROR(WriteFile(candidate_path_, last_bytes_));
  ++tests_;
  return RunSubprocess({"/bin/sh", "-c", options_.command + R"( "$1")", "sh", candidate_path_},
                       options_.run);
}

absl::Status CommandJudge::Keep(const ReductionCandidate& candidate) {
  best_bytes_ = std::move(last_bytes_);
  best_instructions_ = candidate.module.instruction_count();
  Report(StrCat("test ", tests_, ": ", best_instructions_, " instructions, ", best_bytes_.size(),
                " bytes (", candidate.step, ")"));
  return options_.output == "-" ? absl::OkStatus() : WriteFile(options_.output, best_bytes_);
}

void CommandJudge::Report(const std::string& line) {
  ShowStatus("");
  if (!options_.quiet) PrintMessages(line + '\n');
}

// On a terminal, a line that the next one overwrites.
void CommandJudge::ShowStatus(const std::string& line) {
  if (!options_.quiet && StandardErrorIsTerminal()) PrintMessages("\r\033[K" + line);
}

}  // namespace hlo
