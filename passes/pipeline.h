// A sequence of passes, and the runner that verifies and observes them.

#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "passes/pass.h"
#include "passes/pass_info.h"

namespace hlo {

// The passes of the table in passes.def.
std::vector<PassInfo> BuiltInPasses();

// Watches a pipeline run. An error from any hook ends the run.
class PassObserver {
 public:
  virtual ~PassObserver() = default;

  virtual absl::Status BeforePipeline(const Module& /*module*/) { return absl::OkStatus(); }
  virtual absl::Status BeforePass(const Pass& /*pass*/, const Module& /*module*/) {
    return absl::OkStatus();
  }
  // Observers get this in reverse order, and ahead of verify_each.
  virtual absl::Status AfterPass(const Pass& /*pass*/, const Module& /*module*/, bool /*changed*/) {
    return absl::OkStatus();
  }
  virtual absl::Status AfterPipeline(const Module& /*module*/) { return absl::OkStatus(); }
  // In place of AfterPipeline, if an observer or verify_each rejects what the last pass has left.
  virtual absl::Status AfterRejection(const Module& /*module*/) { return absl::OkStatus(); }
};

struct PipelineOptions {
  PassContext context;
  // Passes assume a valid module, so turn this off only for one that is known to be.
  bool verify_input = true;
  // A line to add to the error if that check fails.
  std::string invalid_input_note = {};
  // Verifies after each pass, and names the one that broke the module. After a pass that is not
  // built in, that is done in any case.
  bool verify_each = false;
  std::vector<PassObserver*> observers;
  // Full names of passes to skip and, unless it is empty, of the only ones to run.
  std::vector<std::string> disabled_passes;
  std::vector<std::string> only_passes;
  // A fixed point that is never reached is an error. With this set it is reported here instead, and
  // the pipeline goes on: the module is still valid.
  std::function<void(std::string_view message)> warn_unsettled;
  // For the verifier: see VerifyOptions.
  int threads = 1;
};

class Pipeline {
 public:
  // Reads `a,b{key=value key=x,y},fix(c,d)`, and checks all names and options.
  static absl::StatusOr<Pipeline> Parse(std::string_view text,
                                        const std::vector<PassInfo>& passes = BuiltInPasses());

  void Add(Pass pass);
  void Append(Pipeline passes);
  // Lets `change` replace or wrap each pass.
  void ForEachPass(absl::FunctionRef<void(Pass&)> change);
  // As AddFixedPoint, but stops without complaint after `most` rounds.
  void AddRounds(Pipeline passes, int most);
  // Repeats `passes` until none of them changes the module.
  void AddFixedPoint(Pipeline passes);

  bool empty() const { return steps_.empty(); }
  // By its full name.
  bool Has(std::string_view pass) const { return Has(steps_, pass); }

  PassResult Run(Module& module, const PipelineOptions& options = {}) const;

 private:
  class Runner;

  struct Step {
    Pass pass;
    std::vector<Step> repeated;  // Not empty for `fix(...)`, which has no pass of its own.
    int most_rounds = 0;         // Of those; 0 for a fixed point.
  };

  static bool Has(const std::vector<Step>& steps, std::string_view pass);

  std::vector<Step> steps_;
};

}  // namespace hlo
