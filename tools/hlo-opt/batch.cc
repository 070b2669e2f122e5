#include "tools/hlo-opt/batch.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "lib/support/console.h"
#include "lib/support/file.h"
#include "lib/support/threads.h"
#include "tools/hlo-opt/module_output.h"
#include "tools/hlo-opt/process_file.h"

namespace hlo {
namespace {

absl::StatusOr<std::vector<FilePaths>> PlanOutputs(const Request& request) {
  std::vector<FilePaths> files;
  std::map<std::string, std::string_view> input_of;
  for (const std::string& input : request.inputs) {
    if (input == "-") return Error("--output-dir needs named input files, not standard input");
    const std::string name = input.substr(input.rfind('/') + 1);
    const std::string output =
        StrCat(request.output_folder, request.output_folder.ends_with('/') ? "" : "/",
               request.output_suffix.empty() ? ModuleFileName(name, request.module_format)
                                             : StrCat(name, request.output_suffix));
    if (const auto [earlier, is_new] = input_of.emplace(output, input); !is_new) {
      return Error("'", earlier->second, "' and '", input, "' would both be written to '", output,
                   "'");
    }
    files.push_back({input, output});
  }
  return files;
}

// Heads the messages about one input with its name, unless they begin with that.
std::string NameInput(std::string_view input, std::string messages) {
  const std::string_view first_line = std::string_view(messages).substr(0, messages.find('\n'));
  if (messages.empty() || first_line.find(input) != std::string_view::npos) return messages;
  return StrCat("In ", input, ":\n", messages);
}

// Puts the messages of files that finish in any order back into the order of the input, and keeps
// a progress line below them on a terminal. Thread-safe.
class BatchReporter {
 public:
  explicit BatchReporter(size_t file_count) : waiting_(file_count) {}

  void Finished(size_t index, FileOutcome outcome, std::string messages) {
    const std::lock_guard lock(mutex_);
    ++finished_;
    if (!outcome.ok) ++failed_;
    is_inconclusive_ |= outcome.is_inconclusive;
    waiting_[index] = Entry{std::move(outcome), std::move(messages)};
    if (shows_progress_) PrintMessages("\r\033[K");
    for (; printed_ < waiting_.size() && waiting_[printed_]; ++printed_) {
      const Entry entry = *std::exchange(waiting_[printed_], std::nullopt);
      PrintMessages(entry.messages);
      if (!warned_) PrintMessages(entry.outcome.elision_warning);
      warned_ |= !entry.outcome.elision_warning.empty();
    }
    if (shows_progress_ && finished_ < waiting_.size()) {
      PrintMessages(StrCat(finished_, " of ", waiting_.size(), " files done"));
    }
  }

  // Once all have finished.
  size_t failed() const { return failed_; }
  bool is_inconclusive() const { return is_inconclusive_; }

 private:
  struct Entry {
    FileOutcome outcome;
    std::string messages;
  };

  const bool shows_progress_ = StandardErrorIsTerminal();
  std::mutex mutex_;
  std::vector<std::optional<Entry>> waiting_;
  size_t finished_ = 0;
  size_t failed_ = 0;
  size_t printed_ = 0;
  bool is_inconclusive_ = false;
  bool warned_ = false;
};

}  // namespace

absl::StatusOr<ExitStatus> ProcessBatch(const Request& request) {
  HLO_ASSIGN_OR_RETURN(const std::vector<FilePaths> files, PlanOutputs(request));
  HLO_RETURN_IF_ERROR(CheckInputsSurvive(request, files));
  HLO_RETURN_IF_ERROR(MakeFolders(request.output_folder));

  BatchReporter reporter(files.size());
  ForEachInParallel(files.size(), request.threads, [&](size_t index) {
    Output log;
    FileOutcome outcome = ProcessFile(request, files[index], log);
    reporter.Finished(index, std::move(outcome), NameInput(files[index].input, log.Take()));
  });

  if (reporter.failed() > 0) return Error(reporter.failed(), " of ", files.size(), " files failed");
  return reporter.is_inconclusive() ? ExitStatus::kInconclusive : ExitStatus::kSuccess;
}

}  // namespace hlo
