// Measures where the time of a run goes.

#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "passes/pipeline.h"

namespace hlo {

// Times a pipeline, from its own creation on. All runs of one pass share a row.
class PassTimer : public PassObserver {
 public:
  explicit PassTimer(double parse_seconds) : parse_seconds_(parse_seconds) {}

  absl::Status BeforePass(const Pass& pass, const Module& module) override;
  absl::Status AfterPass(const Pass& pass, const Module& module, bool changed) override;
  absl::Status AfterPipeline(const Module& module) override;

  // The time since the pipeline ended counts as printing.
  void PrintTable(Output& out);

 private:
  using Clock = std::chrono::steady_clock;

  struct Row {
    std::string name;
    double seconds = 0;
    int64_t runs = 0;
    int64_t changes = 0;
  };

  // The seconds since the last call.
  double Lap();

  double parse_seconds_;
  double between_passes_ = 0;
  std::vector<Row> passes_;
  Clock::time_point lap_start_ = Clock::now();
};

}  // namespace hlo
