// --xla_dump_to and --xla_dump_hlo_pass_re

#include <memory>
#include <string>
#include <utility>

#include "CLI/App.hpp"
#include "lib/driver/dumper.h"
#include "tools/hlo-opt/observer_run.h"

namespace hlo {
namespace {

class DumpFeature : public Feature {
 public:
  void AddFlags(CLI::App& app) override {
    app.add_option("--xla_dump_to", folder_,
                   "Write the module before and after the passes into DIR, under XLA's file names. "
                   "- is standard output.")
        ->type_name("DIR")
        ->group("Inspecting")
        ->take_last();
    app.add_option("--xla_dump_hlo_pass_re", pattern_,
                   "Also dump around each pass whose name matches. '.*' dumps after each pass that "
                   "changed the module.")
        ->type_name("REGEX")
        ->group("Inspecting")
        ->take_last();
  }

  absl::Status CheckFlags() override {
    if (pattern_.empty()) return absl::OkStatus();
    if (folder_.empty()) return Error("--xla_dump_hlo_pass_re needs --xla_dump_to=DIR");
    absl::StatusOr<PassPattern> passes = PassPattern::Compile(pattern_);
    if (!passes.ok()) return Error("--xla_dump_hlo_pass_re: ", MessageOf(passes.status()));
    passes_ = *std::move(passes);
    return absl::OkStatus();
  }

  std::unique_ptr<FeatureRun> Start(Job& job) const override {
    if (folder_.empty()) return nullptr;
    std::string folder = folder_;
    // Each input numbers its modules from 0.
    if (job.many_inputs && folder != "-") {
      folder += StrCat('/', job.input_name.substr(job.input_name.rfind('/') + 1));
    }
    return std::make_unique<ObserverRun<Dumper>>(
        Dumper({std::move(folder), passes_, job.module_number, job.print}));
  }

 private:
  std::string folder_;
  std::string pattern_;
  PassPattern passes_;
};

}  // namespace

std::unique_ptr<Feature> MakeDumpFeature() { return std::make_unique<DumpFeature>(); }

}  // namespace hlo
