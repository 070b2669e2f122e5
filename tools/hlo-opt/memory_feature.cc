// --memory

#include <memory>
#include <string>

#include "CLI/App.hpp"
#include "lib/inspect/memory.h"
#include "lib/inspect/memory_curve.h"
#include "tools/hlo-opt/feature.h"
#include "tools/hlo-opt/report_run.h"

namespace hlo {
namespace {

class MemoryFeature : public Feature {
 public:
  void AddFlags(CLI::App& app) override {
    app.add_flag("--memory{text}", format_)
        ->description(
            "In place of the module, print its peak of memory and the tensors that are live then. "
            "svg plots the live bytes over time.")
        ->type_name("json|svg")
        ->group("Inspecting")
        ->take_last();
    top_flag_ = app.get_option("--top");
  }

  absl::Status CheckFlags() override {
    constexpr int64_t kListedTensors = 15;
    options_.max_tensors = format_ == "text" ? kListedTensors : 0;
    if (top_flag_->count() > 0) options_.max_tensors = top_flag_->as<int64_t>();
    if (format_.empty() || format_ == "text" || format_ == "json" || format_ == "svg") {
      return absl::OkStatus();
    }
    return Error("--memory takes text, json or svg, not '", format_, "'");
  }

  bool needs_valid_input() const override { return !format_.empty(); }

  std::string_view result_suffix() const override {
    if (format_.empty()) return {};
    if (format_ == "svg") return ".svg";
    return format_ == "json" ? ".json" : ".txt";
  }

  std::unique_ptr<FeatureRun> Start(Job& job) const override {
    if (format_.empty()) return nullptr;
    return std::make_unique<ReportRun>(
        job, "following the memory", [this, &job](const Module& module) {
          if (format_ == "svg") return PrintMemorySvg(TraceMemory(module), job.out);
          if (format_ == "json") return PrintMemoryJson(MeasureMemory(module, options_), job.out);
          if (job.module_number > 0) job.out << '\n';
          PrintMemoryText(MeasureMemory(module, options_), job.out);
        });
  }

 private:
  const CLI::Option* top_flag_ = nullptr;
  std::string format_;
  MemoryOptions options_;
};

}  // namespace

std::unique_ptr<Feature> MakeMemoryFeature() { return std::make_unique<MemoryFeature>(); }

}  // namespace hlo
