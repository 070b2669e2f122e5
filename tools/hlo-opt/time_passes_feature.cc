// --time-passes

#include <memory>

#include "CLI/App.hpp"
#include "lib/driver/pass_timer.h"
#include "tools/hlo-opt/observer_run.h"

namespace hlo {
namespace {

class TimePassesRun : public ObserverRun<PassTimer> {
 public:
  explicit TimePassesRun(Job& job) : ObserverRun(PassTimer(job.parse_seconds)), log_(job.log) {}

  absl::Status Finish() override {
    observer().PrintTable(log_);
    return absl::OkStatus();
  }

 private:
  Output& log_;
};

class TimePassesFeature : public Feature {
 public:
  void AddFlags(CLI::App& app) override {
    app.add_flag("--time-passes", enabled_)
        ->description("Show the time of parsing, each pass and printing on standard error.")
        ->group("Inspecting")
        ->take_last();
  }

  std::unique_ptr<FeatureRun> Start(Job& job) const override {
    return enabled_ ? std::make_unique<TimePassesRun>(job) : nullptr;
  }

 private:
  bool enabled_ = false;
};

}  // namespace

std::unique_ptr<Feature> MakeTimePassesFeature() { return std::make_unique<TimePassesFeature>(); }

}  // namespace hlo
