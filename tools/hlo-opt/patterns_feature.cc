// --patterns, with --explain-patterns

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "CLI/App.hpp"
#include "lib/driver/patterns.h"
#include "lib/support/console.h"
#include "tools/hlo-opt/feature.h"

namespace hlo {
namespace {

class ExplainRun : public FeatureRun {
 public:
  ExplainRun(std::string_view instruction, Job& job) : instruction_(instruction), job_(job) {}

  absl::Status BeforePass(const Pass& pass, const Module& module) override {
    if (pass.name != kRewritePass || std::exchange(has_explained_, true)) return absl::OkStatus();
    HLO_ASSIGN_OR_RETURN(const std::string notes,
                         job_.context.patterns->Explain(module, instruction_, job_.context));
    job_.log << notes;
    return absl::OkStatus();
  }

 private:
  std::string_view instruction_;
  Job& job_;
  bool has_explained_ = false;
};

class PatternsFeature : public Feature {
 public:
  void AddFlags(CLI::App& app) override {
    path_flag_ = app.add_option("--patterns", path_)
                     ->description(
                         "Check and apply the rewrites in FILE, which are written in HLO: where "
                         "--passes names 'rewrite', or else after the passes.")
                     ->type_name("FILE")
                     ->group("Pipeline")
                     ->take_last();
    app.add_option("--explain-patterns", explained_)
        ->description("Say why each pattern does or does not match at this instruction.")
        ->type_name("NAME")
        ->group("Pipeline")
        ->take_last();
  }

  absl::Status Configure(Pipeline& pipeline, PassContext& context) override {
    if (path_flag_->count() == 0) {
      if (!explained_.empty()) return Error("--explain-patterns needs --patterns");
      if (pipeline.Has(kRewritePass)) {
        PrintMessages("hlo-opt: warning: the pass rewrite does nothing without --patterns\n");
      }
      return absl::OkStatus();
    }
    HLO_ASSIGN_OR_RETURN(patterns_, LoadPatterns(path_, context.math));
    context.patterns = &patterns_;
    if (explained_.starts_with('%')) explained_.erase(0, 1);
    if (pipeline.Has(kRewritePass)) return absl::OkStatus();
    HLO_ASSIGN_OR_RETURN(Pipeline rewrite, Pipeline::Parse(kRewritePass));
    pipeline.Append(std::move(rewrite));
    return absl::OkStatus();
  }

  std::vector<std::string> data_files() const override { return {path_}; }

  std::unique_ptr<FeatureRun> Start(Job& job) const override {
    return explained_.empty() ? nullptr : std::make_unique<ExplainRun>(explained_, job);
  }

 private:
  const CLI::Option* path_flag_ = nullptr;
  std::string path_;
  std::string explained_;
  PatternSet patterns_;
};

}  // namespace

std::unique_ptr<Feature> MakePatternsFeature() { return std::make_unique<PatternsFeature>(); }

}  // namespace hlo
