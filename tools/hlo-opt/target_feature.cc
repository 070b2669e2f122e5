// --target and --check-target

#include <memory>
#include <optional>
#include <string>

#include "CLI/App.hpp"
#include "passes/target/lacks.h"
#include "passes/target/lower_to_target.h"
#include "tools/hlo-opt/feature.h"

namespace hlo {
namespace {

class TargetRun : public FeatureRun {
 public:
  // If there is a `verdict`, it takes the place of the module's text.
  TargetRun(const Target& target, Output* verdict) : target_(target), verdict_(verdict) {}

  absl::Status Transform(std::unique_ptr<Module>& module) override {
    return CheckTarget(*module, target_);
  }

  absl::StatusOr<bool> Emit(const Module& module) override {
    if (verdict_ != nullptr)
      *verdict_ << "the target has all that '" << module.name() << "' needs\n";
    return verdict_ != nullptr;
  }

 private:
  const Target& target_;
  Output* verdict_;
};

class TargetFeature : public Feature {
 public:
  void AddFlags(CLI::App& app) override {
    constexpr const char* kGroup = "Lowering to a chip";
    app_ = &app;
    app.add_option("--target", path_)
        ->description(
            "After any other passes, lower all that FILE does not list: its lines are "
            "'opcodes:', 'types:', 'custom-calls:' and 'narrow:'. What is left is an "
            "error.")
        ->type_name("FILE")
        ->group(kGroup)
        ->take_last();
    app.add_flag("--check-target", only_checks_)
        ->description("With --target, lower nothing, and only report what the target lacks.")
        ->group(kGroup)
        ->take_last();
  }

  absl::Status Configure(Pipeline& pipeline, PassContext& /*context*/) override {
    if (app_->count("--target") == 0) {
      return only_checks_ ? Error("--check-target needs --target=FILE") : absl::OkStatus();
    }
    HLO_ASSIGN_OR_RETURN(target_, Target::Load(path_));
    KeepWithinTarget(pipeline, *target_);
    if (!only_checks_) {
      pipeline.Append(LoweringPipeline(*target_, {.optimize = app_->get_option("-O")->as<bool>()}));
    }
    return absl::OkStatus();
  }

  std::vector<std::string> data_files() const override {
    return target_ ? std::vector{path_} : std::vector<std::string>();
  }
  bool needs_valid_input() const override { return only_checks_; }
  std::string_view result_suffix() const override { return only_checks_ ? ".txt" : ""; }

  std::unique_ptr<FeatureRun> Start(Job& job) const override {
    if (!target_) return nullptr;
    return std::make_unique<TargetRun>(*target_, only_checks_ ? &job.out : nullptr);
  }

 private:
  const CLI::App* app_ = nullptr;  // Valid until Configure returns.
  std::string path_;
  bool only_checks_ = false;
  std::optional<Target> target_;
};

}  // namespace

std::unique_ptr<Feature> MakeTargetFeature() { return std::make_unique<TargetFeature>(); }

}  // namespace hlo
