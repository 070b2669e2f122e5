// --stats

#include <memory>
#include <string>
#include <utility>

#include "CLI/App.hpp"
#include "lib/inspect/stats.h"
#include "tools/hlo-opt/feature.h"

namespace hlo {
namespace {

using StatsPrinter = void (*)(const StatsReport&, Output&);

class StatsRun : public FeatureRun {
 public:
  StatsRun(Job& job, StatsPrinter print) : job_(job), print_(print) {}

  absl::Status BeforePass(const Pass& /*pass*/, const Module& module) override {
    if (std::exchange(input_, &module) == nullptr) report_.before = MeasureModule(module);
    return absl::OkStatus();
  }

  absl::StatusOr<bool> Emit(const Module& module) override {
    // A part that --extract has cut out cannot be set against the whole.
    if (&module != input_) report_.before.reset();
    report_.module_name = module.name();
    report_.after = MeasureModule(module);
    report_.rules = job_.context.rules->counts;
    if (job_.module_number > 0 && print_ == PrintStatsText) job_.out << '\n';
    print_(report_, job_.out);
    return true;
  }

 private:
  Job& job_;
  StatsPrinter print_;
  StatsReport report_;
  const Module* input_ = nullptr;  // Of the passes.
};

class StatsFeature : public Feature {
 public:
  void AddFlags(CLI::App& app) override {
    app.add_flag("--stats{text}", format_)
        ->description(
            "In place of the module, print its opcodes before and after the passes, the rules "
            "fired, FLOPs and bytes, the largest tensors and the collectives.")
        ->type_name("json")
        ->group("Inspecting")
        ->take_last();
  }

  absl::Status CheckFlags() override {
    if (format_.empty() || format_ == "text" || format_ == "json") return absl::OkStatus();
    return Error("--stats takes text or json, not '", format_, "'");
  }

  bool needs_valid_input() const override { return !format_.empty(); }

  std::string_view result_suffix() const override {
    if (format_.empty()) return {};
    return format_ == "json" ? ".json" : ".txt";
  }

  std::unique_ptr<FeatureRun> Start(Job& job) const override {
    if (format_.empty()) return nullptr;
    return std::make_unique<StatsRun>(job, format_ == "json" ? PrintStatsJson : PrintStatsText);
  }

 private:
  std::string format_;
};

}  // namespace

std::unique_ptr<Feature> MakeStatsFeature() { return std::make_unique<StatsFeature>(); }

}  // namespace hlo
