// --emit=dot

#include <cstdint>
#include <memory>
#include <string>

#include "CLI/App.hpp"
#include "lib/inspect/dot.h"
#include "tools/hlo-opt/feature.h"

namespace hlo {
namespace {

class DotRun : public FeatureRun {
 public:
  explicit DotRun(Job& job) : job_(job) {}

  absl::StatusOr<bool> Emit(const Module& module) override {
    constexpr int64_t kSlowToLayOut = 2000;
    if (module.instruction_count() > kSlowToLayOut) {
      job_.log << "hlo-opt: note: Graphviz is slow on " << module.instruction_count()
               << " instructions; --extract=NAME --height=N draws a part\n";
    }
    PrintDot(module, job_.out);
    return true;
  }

 private:
  Job& job_;
};

class DotFeature : public Feature {
 public:
  void AddFlags(CLI::App& app) override {
    app.add_option("--emit", format_, "With dot, print a graph for Graphviz in place of HLO text.")
        ->type_name("hlo|dot")
        ->group("Inspecting")
        ->take_last();
  }

  absl::Status CheckFlags() override {
    if (format_ == "hlo" || format_ == "dot") return absl::OkStatus();
    return Error("--emit takes hlo or dot, not '", format_, "'");
  }

  std::string_view result_suffix() const override { return format_ == "dot" ? ".dot" : ""; }

  std::unique_ptr<FeatureRun> Start(Job& job) const override {
    return format_ == "dot" ? std::make_unique<DotRun>(job) : nullptr;
  }

 private:
  std::string format_ = "hlo";
};

}  // namespace

std::unique_ptr<Feature> MakeDotFeature() { return std::make_unique<DotFeature>(); }

}  // namespace hlo
