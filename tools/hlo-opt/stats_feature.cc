// --stats, with --by, --depth and --top

#include <algorithm>
#include <iterator>
#include <memory>
#include <string>
#include <utility>

#include "CLI/App.hpp"
#include "lib/inspect/breakdown.h"
#include "lib/inspect/stats.h"
#include "tools/hlo-opt/feature.h"
#include "tools/hlo-opt/report_run.h"

namespace hlo {
namespace {

using StatsPrinter = void (*)(const StatsReport&, Output&);

class StatsRun : public FeatureRun {
 public:
  StatsRun(Job& job, StatsPrinter print) : job_(job), print_(print) {}

  absl::Status BeforePass(const Pass& /*pass*/, const Module& module) override {
    if (std::exchange(input_, &module) == nullptr)
      report_.before = MeasureModule(module, CallFlopsOf(job_));
    return absl::OkStatus();
  }

  absl::StatusOr<bool> Emit(const Module& module) override {
    const JobProgress progress(job_, "counting");
    // A part that --extract has cut out cannot be set against the whole.
    if (&module != input_) report_.before.reset();
    report_.module_name = module.name();
    report_.after = MeasureModule(module, CallFlopsOf(job_));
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
    const auto add = [&](const char* name, auto& value, std::string type, const char* help) {
      return app.add_option(name, value, help)
          ->type_name(std::move(type))
          ->group("Inspecting")
          ->take_last();
    };
    by_flag_ = add("--by", by_, StrJoin(kGroupByNames, "|"),
                   "With --stats, print where the FLOPs and bytes go.");
    add("--depth", breakdown_.scope_depth, "N", "With --by=scope, cut scopes after N names.");
    top_flag_ = add("--top", breakdown_.max_rows, "N",
                    "With --by or --memory, list N rows, or all for 0. JSON has all by default.");
  }

  absl::Status CheckFlags() override {
    HLO_RETURN_IF_ERROR(CheckBreakdownFlags());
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
    if (!by_.empty()) {
      return std::make_unique<ReportRun>(job, "counting", [this, &job](const Module& module) {
        if (job.module_number > 0 && format_ == "text") job.out << '\n';
        BreakdownOptions options = breakdown_;
        options.call_flops = CallFlopsOf(job);
        (format_ == "json" ? PrintBreakdownJson : PrintBreakdownText)(
            BreakDownCost(module, options), job.out);
      });
    }
    return std::make_unique<StatsRun>(job, format_ == "json" ? PrintStatsJson : PrintStatsText);
  }

 private:
  absl::Status CheckBreakdownFlags() {
    constexpr int64_t kListedRows = 30;
    if (breakdown_.max_rows < 0) return Error("--top must be 0 or more");
    if (breakdown_.scope_depth < 0) return Error("--depth must be 0 or more");
    if (breakdown_.scope_depth > 0 && by_ != "scope") return Error("--depth needs --by=scope");
    if (by_flag_->count() == 0) return absl::OkStatus();
    if (format_.empty()) return Error("--by needs --stats");
    const auto* name = std::find(std::begin(kGroupByNames), std::end(kGroupByNames), by_);
    if (name == std::end(kGroupByNames)) {
      return Error("--by takes one of ", StrJoin(kGroupByNames, ", "), ", not '", by_, "'");
    }
    breakdown_.by = static_cast<GroupBy>(name - std::begin(kGroupByNames));
    if (top_flag_->count() == 0 && format_ == "text") breakdown_.max_rows = kListedRows;
    return absl::OkStatus();
  }

  const CLI::Option* by_flag_ = nullptr;
  const CLI::Option* top_flag_ = nullptr;
  std::string format_;
  std::string by_;
  BreakdownOptions breakdown_;
};

}  // namespace

std::unique_ptr<Feature> MakeStatsFeature() { return std::make_unique<StatsFeature>(); }

}  // namespace hlo
