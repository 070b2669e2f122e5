// --run: evaluates the entry computation, and prints its value in the place of the module.

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "CLI/App.hpp"
#include "lib/driver/replay.h"
#include "lib/driver/run.h"
#include "lib/patterns/pattern_set.h"
#include "tools/hlo-opt/evaluation_flags.h"
#include "tools/hlo-opt/feature.h"
#include "tools/hlo-opt/report_run.h"

namespace hlo {
namespace {

struct RunFlags {
  bool run = false;
  std::vector<std::string> inputs;
  std::string results_folder;
  RunOptions options;
  ValidationOptions tolerances;
};

class EntryRun : public FeatureRun {
 public:
  EntryRun(const RunFlags& flags, Job& job) : flags_(flags), job_(job) {}

  absl::StatusOr<bool> Emit(const Module& module) override {
    const std::string& folder = flags_.results_folder;
    if (job_.many_inputs && !folder.empty())
      return Error("--save-results takes only one input file");
    HLO_ASSIGN_OR_RETURN(const std::vector<Literal> arguments,
                         MakeArguments(*module.entry(), flags_.inputs, flags_.options.evaluator));
    HLO_ASSIGN_OR_RETURN(const Literal value, Evaluate(module, arguments));
    const std::string stem =
        job_.module_number > 0 ? StrCat("result-", job_.module_number) : "result";
    HLO_RETURN_IF_ERROR(folder.empty() ? PrintResult(module, value, flags_.options, job_.out)
                                       : SaveResult(value, folder, stem, job_.out));
    const RecordedRun* recorded = FindRecordedRun(module);
    if (flags_.inputs.empty() && recorded != nullptr && recorded->result.shape()) {
      comparison_ = CompareWithRecordedResult(module, value, flags_.tolerances);
    }
    return true;
  }

  absl::Status Finish() override {
    if (!comparison_) return absl::OkStatus();
    if (comparison_->ok()) job_.log << "hlo-opt: note: the result matches the snapshot's\n";
    return *comparison_;
  }

 private:
  absl::StatusOr<Literal> Evaluate(const Module& module,
                                   const std::vector<Literal>& arguments) const {
    const JobProgress progress(job_, "running");
    std::unique_ptr<Module> meaning;
    if (job_.context.patterns != nullptr) {
      HLO_ASSIGN_OR_RETURN(meaning, job_.context.patterns->Unfolded(module));
    }
    return RunModule(meaning != nullptr ? *meaning : module, arguments, flags_.options);
  }

  const RunFlags& flags_;
  Job& job_;
  std::optional<absl::Status> comparison_;  // With a snapshot's result.
};

class RunFeature : public Feature {
 public:
  void AddFlags(CLI::App& app) override {
    constexpr const char* kGroup = "Running";
    app_ = &app;
    app.add_flag("--run", flags_.run)
        ->description("Evaluate the entry computation after any passes, and print its value.")
        ->group(kGroup)
        ->take_last();
    app.add_option("--input", flags_.inputs)
        ->description(
            "The next argument: a literal, a .npy file or 'random'. Or a .npz file of all. "
            "Default: a snapshot's, or all at random.")
        ->type_name("VALUE")
        ->allow_extra_args(false)
        ->group(kGroup);
    app.add_option("--save-results", flags_.results_folder)
        ->description("Write each array of the result to a .npy file here, and print only shapes.")
        ->type_name("DIR")
        ->group(kGroup)
        ->take_last();
    app.add_option("--stop-on", stop_on_)
        ->description("Fail at the first NaN or infinity, and say where it comes from.")
        ->type_name("nan,inf")
        ->group(kGroup)
        ->take_last();
    app.add_flag("--one-device", flags_.options.one_device)
        ->description("Run a program for several devices as if device 0 were alone.")
        ->group(kGroup)
        ->take_last();
    AddEvaluationFlags(app, kGroup);
  }

  absl::Status CheckFlags() override {
    for (const char* flag : {"--input", "--save-results", "--stop-on", "--one-device"}) {
      if (!flags_.run && app_->count(flag) > 0) return Error(flag, " needs --run");
    }
    if (app_->count("--save-results") > 0 && flags_.results_folder.empty()) {
      return Error("the name of the folder for --save-results is empty");
    }
    if (app_->count("--stop-on") > 0) HLO_RETURN_IF_ERROR(ReadStopOn());
    HLO_ASSIGN_OR_RETURN(flags_.options.evaluator, ReadEvaluationFlags(*app_));
    return ReadToleranceFlags(*app_, flags_.tolerances);
  }

  std::vector<std::string> data_files() const override { return flags_.inputs; }

  bool needs_valid_input() const override { return flags_.run; }

  std::string_view result_suffix() const override { return flags_.run ? ".txt" : ""; }

  std::unique_ptr<FeatureRun> Start(Job& job) const override {
    return flags_.run ? std::make_unique<EntryRun>(flags_, job) : nullptr;
  }

 private:
  absl::Status ReadStopOn() {
    const bool both = stop_on_ == "nan,inf" || stop_on_ == "inf,nan";
    StopOn& kinds = flags_.options.stop_on;
    kinds = {.nan = both || stop_on_ == "nan", .inf = both || stop_on_ == "inf"};
    if (kinds.nan || kinds.inf) return absl::OkStatus();
    return Error("--stop-on takes nan, inf or nan,inf, not ", Quoted{stop_on_});
  }

  const CLI::App* app_ = nullptr;  // Valid until CheckFlags returns.
  RunFlags flags_;
  std::string stop_on_;
};

}  // namespace

std::unique_ptr<Feature> MakeRunFeature() { return std::make_unique<RunFeature>(); }

}  // namespace hlo
