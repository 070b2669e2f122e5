// How a group of flags, such as --run or --stats, plugs into hlo-opt. A feature only reads its
// flags and calls the library. It may not even be made unless the command has one of its
// flags, a folder as its input, or kRewritePass.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/driver/module_format.h"
#include "lib/print/printer.h"
#include "passes/pipeline.h"

namespace CLI {
class App;
}  // namespace CLI

namespace hlo {

// The one pass that needs a feature.
inline constexpr std::string_view kRewritePass = "rewrite";

// The work on one module. Jobs of different input files may run at the same time.
struct Job {
  int64_t module_number;  // Counts the modules of one input from 0.
  double parse_seconds;
  const PrintOptions& print;
  const PassContext& context;
  Output& out;                  // The result.
  Output& log;                  // Standard error.
  std::string_view input_name;  // The path as it was given.
  bool many_inputs;
};

// A feature's state for one job. It observes the pipeline, which runs even if it is empty.
class FeatureRun : public PassObserver {
 public:
  // After the pipeline: may put another module in the place of `module`.
  virtual absl::Status Transform(std::unique_ptr<Module>& /*module*/) { return absl::OkStatus(); }
  // True if it has written something in the place of the module's text.
  virtual absl::StatusOr<bool> Emit(const Module& /*module*/) { return false; }
  // Before the module is written, if nothing takes its place.
  virtual absl::Status BeforeWriting(const Module& /*module*/, ModuleFormat /*format*/) {
    return absl::OkStatus();
  }
  // After the result has been written.
  virtual absl::Status Finish() { return absl::OkStatus(); }
  // True if it has found no error, but could not look everywhere that it was asked to.
  virtual bool is_inconclusive() const { return false; }
};

class Feature {
 public:
  virtual ~Feature() = default;

  virtual void AddFlags(CLI::App& app) = 0;
  // Refuses bad flag values, before any input is read.
  virtual absl::Status CheckFlags() { return absl::OkStatus(); }
  // After that: may add to the pipeline and to its context.
  virtual absl::Status Configure(Pipeline& /*pipeline*/, PassContext& /*context*/) {
    return absl::OkStatus();
  }
  // May put other files in the place of `inputs`, or give an `answer` so that none is read.
  virtual absl::Status ChooseInputs(std::vector<std::string>& /*inputs*/,
                                    std::optional<std::string>& /*answer*/) const {
    return absl::OkStatus();
  }
  // The files that its flags name as data, which no output may replace.
  virtual std::vector<std::string> data_files() const { return {}; }
  // Whether the flags given need the input verified, even if no pass runs.
  virtual bool needs_valid_input() const { return false; }
  // If the flags ask for a result that is not a module: the end of its file's name, such as `.dot`.
  virtual std::string_view result_suffix() const { return {}; }
  // If the flags ask for the module in one form, whatever the name of its file.
  virtual std::optional<ModuleFormat> module_format() const { return std::nullopt; }
  // Null if the flags do not ask for this feature. The job outlives the run.
  virtual std::unique_ptr<FeatureRun> Start(Job& job) const = 0;
};

}  // namespace hlo
