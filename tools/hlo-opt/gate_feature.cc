// --forbid and --require

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "CLI/App.hpp"
#include "lib/inspect/gates.h"
#include "tools/hlo-opt/feature.h"
#include "tools/hlo-opt/report_run.h"

namespace hlo {
namespace {

class GateRun : public FeatureRun {
 public:
  GateRun(const Job& job, const std::vector<Gate>& gates) : job_(job), gates_(gates) {}

  absl::Status Transform(std::unique_ptr<Module>& module) override {
    const JobProgress progress(job_, "checking --forbid and --require");
    return FindingsToStatus(*module, CheckGates(*module, gates_, CallFlopsOf(job_)));
  }

 private:
  const Job& job_;
  const std::vector<Gate>& gates_;
};

class GateFeature : public Feature {
 public:
  void AddFlags(CLI::App& app) override {
    const auto add = [&](const char* name, std::vector<std::string>& texts, const char* help) {
      app.add_option(name, texts, help)
          ->type_name("EXPR")
          ->group("Inspecting")
          ->allow_extra_args(false);
    };
    add("--forbid", forbidden_,
        "After the passes, fail if this holds for an instruction or for the module, as in "
        "'opcode==all-gather && result_bytes>1M'. May be repeated.");
    add("--require", required_,
        "Likewise, fail unless this holds, as in 'flops<3G' or 'peak_bytes<16G'.");
  }

  absl::Status CheckFlags() override {
    HLO_RETURN_IF_ERROR(AddGates("--forbid", Gate::Kind::kForbid, forbidden_));
    return AddGates("--require", Gate::Kind::kRequire, required_);
  }

  bool needs_valid_input() const override { return !gates_.empty(); }

  std::unique_ptr<FeatureRun> Start(Job& job) const override {
    return gates_.empty() ? nullptr : std::make_unique<GateRun>(job, gates_);
  }

 private:
  absl::Status AddGates(std::string_view flag, Gate::Kind kind,
                        const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      absl::StatusOr<Condition> condition = ParseCondition(text);
      if (!condition.ok()) return Error(flag, ": ", MessageOf(condition.status()));
      gates_.push_back({kind, *std::move(condition)});
    }
    return absl::OkStatus();
  }

  std::vector<std::string> forbidden_;
  std::vector<std::string> required_;
  std::vector<Gate> gates_;
};

}  // namespace

std::unique_ptr<Feature> MakeGateFeature() { return std::make_unique<GateFeature>(); }

}  // namespace hlo
