#include "tools/hlo-opt/process_file.h"

#include <algorithm>
#include <chrono>
#include <exception>
#include <functional>
#include <memory>
#include <new>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/str_replace.h"
#include "lib/driver/decline_warnings.h"
#include "lib/support/console.h"
#include "lib/support/file.h"
#include "lib/verify/verifier.h"
#include "tools/hlo-opt/module_output.h"

namespace hlo {
namespace {

// Saves the time that freeing takes. The module stays reachable, so leak checkers do not mind.
void KeepUntilExit(std::unique_ptr<Module> module) {
  static auto* const kept = new std::vector<std::unique_ptr<Module>>;
  kept->push_back(std::move(module));
}

std::string ElisionWarning(const PrintSummary& summary) {
  const int64_t others = summary.elided_constants - 1;
  return StrCat(kProgramName, ": warning: the values of the constant '",
                summary.first_elided->name(), "'",
                others > 0 ? StrCat(" and of ", others, " more") : "",
                " were left out as {...}; --print-large-constants keeps them\n");
}

class FileProcessor {
 public:
  FileProcessor(const Request& request, const FilePaths& paths, Output& log)
      : request_(request), paths_(paths), log_(log) {}

  FileOutcome Run() {
    try {
      Report(ProcessModules());
    } catch (const std::bad_alloc&) {
      Report(Error("out of memory"));
    } catch (const std::exception& error) {
      Report(Error(error.what()));
    }
    return std::move(outcome_);
  }

 private:
  using Clock = std::chrono::steady_clock;
  using FeatureRuns = std::vector<std::unique_ptr<FeatureRun>>;

  absl::Status ProcessModules() {
    HLO_ASSIGN_OR_RETURN(file_, OutputFile::Open(paths_.output));
    Clock::time_point start = Clock::now();
    HLO_ASSIGN_OR_RETURN(auto source,
                         Source::Map(paths_.input, paths_.output, request_.parse.threads));
    ModuleReader reader(std::move(source), request_.parse, request_.split_input);
    for (int64_t number = 0; !reader.done() && !file_->failed(); ++number) {
      absl::StatusOr<std::unique_ptr<Module>> module = reader.Next();
      const std::chrono::duration<double> parse_time = Clock::now() - start;
      is_last_module_ = reader.done();
      Report(module.ok() ? ProcessModule(*module, number, parse_time.count()) : module.status());
      if (module.ok() && is_last_module_ && !request_.is_batch()) KeepUntilExit(*std::move(module));
      log_.Flush();
      start = Clock::now();
    }
    EndModuleTexts();
    const bool commit = outcome_.ok || file_->is_standard_output();
    return commit ? file_->Commit() : absl::OkStatus();
  }

  absl::Status ProcessModule(std::unique_ptr<Module>& module, int64_t number,
                             double parse_seconds) {
    RuleLog rules;
    PipelineOptions options = request_.pipeline_options;
    options.context.rules = &rules;
    DeclineWarnings declines(log_);
    options.context.on_declined = std::ref(declines);
    Job job{.module_number = number,
            .parse_seconds = parse_seconds,
            .print = request_.print,
            .context = options.context,
            .out = file_->out(),
            .log = log_,
            .input_name = paths_.input,
            .many_inputs = request_.inputs.size() > 1};
    FeatureRuns runs;
    for (const std::unique_ptr<Feature>& feature : request_.features) {
      if (std::unique_ptr<FeatureRun> run = feature->Start(job)) {
        options.observers.push_back(run.get());
        runs.push_back(std::move(run));
      }
    }
    if (runs.empty()) options.context.rules = nullptr;
    if (request_.may_stay_unsettled) {
      options.warn_unsettled = [this](std::string_view message) {
        log_ << kProgramName << ": warning: " << message << '\n';
      };
    }

    if (request_.verify_for_features) HLO_RETURN_IF_ERROR(VerifyForFeatures(*module));
    HLO_ASSIGN_OR_RETURN(const bool changed, request_.pipeline.Run(*module, options));
    for (const auto& run : runs) HLO_RETURN_IF_ERROR(run->Transform(module));
    log_.Flush();
    HLO_RETURN_IF_ERROR(WriteResult(*module, changed, runs, job));
    for (const auto& run : runs) HLO_RETURN_IF_ERROR(run->Finish());
    for (const auto& run : runs) outcome_.is_inconclusive |= run->is_inconclusive();
    return absl::OkStatus();
  }

  // No feature relies on shardings, so each works on the dumps between XLA's passes too.
  absl::Status VerifyForFeatures(const Module& module) {
    const absl::Status strict = Verify(module, {.max_errors = 1, .check_structure = false});
    if (strict.ok()) return absl::OkStatus();
    HLO_RETURN_IF_ERROR(Verify(module, {.check_structure = false, .check_shardings = false}));
    const std::string first_line(MessageOf(strict).substr(0, MessageOf(strict).find('\n')));
    log_ << absl::StrReplaceAll(first_line, {{": error: ", ": warning: "}}) << '\n';
    return absl::OkStatus();
  }

  absl::Status WriteResult(const Module& module, bool changed, const FeatureRuns& runs, Job& job) {
    bool replaced = false;
    for (const auto& run : runs) {
      HLO_ASSIGN_OR_RETURN(const bool emitted, run->Emit(module));
      replaced |= emitted;
    }
    const ModuleFormat format = request_.module_format.value_or(FormatOfPath(paths_.output));
    if (!replaced) HLO_RETURN_IF_ERROR(WriteModule(module, changed, format, runs, job));
    // Within the same write, so that a reader who has seen enough cannot break the pipe before it.
    if (is_last_module_) EndModuleTexts();
    file_->out().Flush();
    return absl::OkStatus();
  }

  absl::Status WriteModule(const Module& module, bool changed, ModuleFormat format,
                           const FeatureRuns& runs, Job& job) {
    const bool is_text = format == ModuleFormat::kHlo;
    if (is_text && request_.print.large_constants &&
        (changed || module.config().proto_remains != nullptr)) {
      HLO_RETURN_IF_ERROR(CheckTextCanHold(module));
    }
    for (const auto& run : runs) HLO_RETURN_IF_ERROR(run->BeforeWriting(module, format));
    if (!is_text) return WriteProto(module, format, job);
    WriteModuleText(module);
    return absl::OkStatus();
  }

  void WriteModuleText(const Module& module) {
    const PrintSummary summary = PrintModule(module, request_.print, file_->out());
    file_->out() << '\n';
    owes_newline_ = file_->is_standard_output();
    if (summary.elided_constants > 0 && outcome_.elision_warning.empty()) {
      outcome_.elision_warning = ElisionWarning(summary);
    }
  }

  // XLA's hlo-opt ends standard output, but not a file, with one more newline.
  void EndModuleTexts() {
    if (std::exchange(owes_newline_, false)) file_->out() << '\n';
  }

  void Report(const absl::Status& status) {
    if (status.ok()) return;
    outcome_.ok = false;
    log_ << RenderError(kProgramName, status);
  }

  const Request& request_;
  const FilePaths& paths_;
  Output& log_;
  std::unique_ptr<OutputFile> file_;
  bool is_last_module_ = false;
  bool owes_newline_ = false;
  FileOutcome outcome_;
};

}  // namespace

absl::Status CheckInputsSurvive(const Request& request, absl::Span<const FilePaths> files) {
  std::set<FileIdentity> kept;
  const auto keep = [&](const std::string& path) {
    if (const auto identity = IdentifyFile(path == "-" ? "/dev/stdin" : path))
      kept.insert(*identity);
  };
  for (const auto& feature : request.features) std::ranges::for_each(feature->data_files(), keep);
  if (!request.output_suffix.empty()) std::ranges::for_each(files, keep, &FilePaths::input);
  for (const FilePaths& file : files) {
    if (kept.empty() || file.output == "-") continue;
    const std::optional<FileIdentity> output = IdentifyFile(file.output);
    if (output && kept.contains(*output)) {
      return Error("'", file.output,
                   "' is an input, and the result is no module to take its place");
    }
  }
  return absl::OkStatus();
}

FileOutcome ProcessFile(const Request& request, const FilePaths& paths, Output& log) {
  return FileProcessor(request, paths, log).Run();
}

}  // namespace hlo
