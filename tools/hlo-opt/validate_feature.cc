// --validate

#include <memory>
#include <optional>
#include <string>

#include "CLI/App.hpp"
#include "absl/strings/numbers.h"
#include "lib/driver/replay.h"
#include "parser/parser.h"
#include "parser/proto/writer.h"
#include "passes/validate/pass_validator.h"
#include "tools/hlo-opt/evaluation_flags.h"
#include "tools/hlo-opt/observer_run.h"

namespace hlo {
namespace {

enum class Gaps : uint8_t { kCount, kAreAccepted };

class ValidateRun : public ObserverRun<PassValidator> {
 public:
  ValidateRun(const ValidationOptions& options, Gaps gaps, Job& job)
      : ObserverRun(PassValidator(options, job.context, job.log)), gaps_(gaps), job_(job) {}

  absl::Status BeforePipeline(const Module& module) override {
    HLO_ASSIGN_OR_RETURN(std::vector<Literal> recorded, RecordedArguments(module));
    observer().set_arguments(std::move(recorded));
    return ObserverRun::BeforePipeline(module);
  }

  absl::Status BeforeWriting(const Module& module, ModuleFormat format) override {
    HLO_ASSIGN_OR_RETURN(const std::string bytes, BytesOf(module, format));
    const absl::StatusOr<std::unique_ptr<Module>> read =
        ParseModule(bytes, {.allow_unknown = true});
    if (!read.ok()) return WithLine(read.status(), "note: that is the output to be written");
    if (format != ModuleFormat::kHlo) {
      // Whoever compiles a proto supplies these.
      (*read)->mutable_config().replica_count = module.config().replica_count;
      (*read)->mutable_config().num_partitions = module.config().num_partitions;
    }
    return observer().CheckReadBack(module, **read);
  }

  absl::Status Finish() override {
    is_inconclusive_ = gaps_ == Gaps::kCount && !observer().checked_everything();
    if (is_inconclusive_) {
      job_.log << "validate: no fault was found, but not all was checked; --validate=partial "
                  "accepts that\n";
    }
    return absl::OkStatus();
  }

  bool is_inconclusive() const override { return is_inconclusive_; }

 private:
  absl::StatusOr<std::string> BytesOf(const Module& module, ModuleFormat format) const {
    if (format == ModuleFormat::kHlo) return ToString(module, job_.print);
    return SerializeModule(module, {.text_format = format == ModuleFormat::kTextProto});
  }

  Gaps gaps_;
  Job& job_;
  bool is_inconclusive_ = false;
};

class ValidateFeature : public Feature {
 public:
  void AddFlags(CLI::App& app) override {
    constexpr const char* kGroup = "Validating";
    app_ = &app;
    app.add_flag("--validate")
        ->description(
            "Check that each pass, and the output written, keep the module's values and side "
            "effects. The exit status is 2 if some change could not be checked, but not "
            "with --validate=partial.")
        ->group(kGroup)
        ->take_last();
    const auto add = [&](const char* name, const char* type, const char* help) {
      app.add_option(name)->description(help)->type_name(type)->group(kGroup)->take_last();
    };
    add("--validate-inputs", "all|ordinary",
        "'ordinary' leaves out the extreme inputs, for passes that are known to be inexact.");
    add("--rtol", "X", "The relative tolerance. Default: by element type, 1e-4 for f32.");
    add("--atol", "X", "The absolute tolerance. Default: by element type, 1e-5 for f32.");
  }

  absl::Status CheckFlags() override {
    const std::string mode = ValueOf("--validate").value_or("false");
    if (mode == "partial") {
      enabled_ = true;
      gaps_ = Gaps::kAreAccepted;
    } else if (!absl::SimpleAtob(mode, &enabled_)) {
      return Error("--validate takes no value, or 'partial', but got ", Quoted{mode});
    }
    if (!enabled_ && ValueOf("--validate-inputs"))
      return Error("--validate-inputs needs --validate");
    for (const char* flag : {"--rtol", "--atol"}) {
      if (enabled_ || ValueOf("--run") || !ValueOf(flag)) continue;
      return Error(flag, " needs --validate, or --run on a snapshot");
    }
    const std::string inputs = ValueOf("--validate-inputs").value_or("all");
    if (inputs != "all" && inputs != "ordinary") {
      return Error("--validate-inputs needs 'all' or 'ordinary', but got ", Quoted{inputs});
    }
    options_.ordinary_inputs_only = inputs == "ordinary";
    HLO_RETURN_IF_ERROR(ReadToleranceFlags(*app_, options_));
    HLO_ASSIGN_OR_RETURN(const EvaluatorOptions evaluator, ReadEvaluationFlags(*app_));
    options_.seed = evaluator.rng_seed;
    options_.max_memory = evaluator.max_memory;
    options_.max_work = evaluator.max_work;
    return absl::OkStatus();
  }

  bool needs_valid_input() const override { return enabled_; }

  std::unique_ptr<FeatureRun> Start(Job& job) const override {
    if (!enabled_) return nullptr;
    return std::make_unique<ValidateRun>(options_, gaps_, job);
  }

 private:
  std::optional<std::string> ValueOf(const char* flag) const {
    const std::vector<std::string>& uses = app_->get_option(flag)->results();
    return uses.empty() ? std::nullopt : std::optional(uses.back());
  }

  const CLI::App* app_ = nullptr;  // Valid until CheckFlags returns.
  bool enabled_ = false;
  Gaps gaps_ = Gaps::kCount;
  ValidationOptions options_;
};

}  // namespace

std::unique_ptr<Feature> MakeValidateFeature() { return std::make_unique<ValidateFeature>(); }

}  // namespace hlo
