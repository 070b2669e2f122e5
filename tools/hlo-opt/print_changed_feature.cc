// --print-changed

#include <memory>

#include "CLI/App.hpp"
#include "lib/driver/change_printer.h"
#include "tools/hlo-opt/observer_run.h"

namespace hlo {
namespace {

class PrintChangedFeature : public Feature {
 public:
  void AddFlags(CLI::App& app) override {
    app.add_flag("--print-changed", enabled_)
        ->description("Show each pass's effect on standard error, as a unified diff.")
        ->group("Inspecting")
        ->take_last();
  }

  std::unique_ptr<FeatureRun> Start(Job& job) const override {
    if (!enabled_) return nullptr;
    return std::make_unique<ObserverRun<ChangePrinter>>(ChangePrinter(job.print, job.log));
  }

 private:
  bool enabled_ = false;
};

}  // namespace

std::unique_ptr<Feature> MakePrintChangedFeature() {
  return std::make_unique<PrintChangedFeature>();
}

}  // namespace hlo
