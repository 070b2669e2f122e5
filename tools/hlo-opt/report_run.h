// The run of a feature that only writes a report in the place of the module.

#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <utility>

#include "lib/patterns/pattern_set.h"
#include "lib/support/progress.h"
#include "tools/hlo-opt/feature.h"

namespace hlo {

// What the calls that --patterns has made cost.
inline CallFlops CallFlopsOf(const Job& job) {
  return job.context.patterns != nullptr ? job.context.patterns->FlopsOfCalls() : nullptr;
}

// Says on a terminal what `job` is doing, if that takes long. Jobs that run side by side do not.
class JobProgress {
 public:
  JobProgress(const Job& job, std::string_view activity) {
    if (!job.many_inputs) line_.emplace(StrCat("hlo-opt: ", activity));
  }

 private:
  std::optional<ProgressLine> line_;
};

class ReportRun : public FeatureRun {
 public:
  ReportRun(const Job& job, std::string_view activity, std::function<void(const Module&)> write)
      : job_(job), activity_(activity), write_(std::move(write)) {}

  absl::StatusOr<bool> Emit(const Module& module) override {
    const JobProgress progress(job_, activity_);
    write_(module);
    return true;
  }

 private:
  const Job& job_;
  std::string_view activity_;
  std::function<void(const Module&)> write_;
};

}  // namespace hlo
