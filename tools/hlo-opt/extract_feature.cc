// --extract, with --height and --users

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "CLI/App.hpp"
#include "lib/inspect/extract.h"
#include "tools/hlo-opt/feature.h"

namespace hlo {
namespace {

class ExtractRun : public FeatureRun {
 public:
  ExtractRun(std::string_view name, ExtractOptions options) : name_(name), options_(options) {}

  absl::Status Transform(std::unique_ptr<Module>& module) override {
    HLO_ASSIGN_OR_RETURN(module, Extract(*module, name_, options_));
    return absl::OkStatus();
  }

 private:
  std::string_view name_;
  ExtractOptions options_;
};

class ExtractFeature : public Feature {
 public:
  void AddFlags(CLI::App& app) override {
    name_flag_ = app.add_option("--extract", name_,
                                "After the passes, keep only this instruction and what feeds it, "
                                "this computation, or this scope.")
                     ->type_name("NAME")
                     ->group("Inspecting")
                     ->take_last();
    height_flag_ = app.add_option("--height", height_,
                                  "With --extract, keep N levels of operands. Those above become "
                                  "parameters.")
                       ->type_name("N")
                       ->group("Inspecting")
                       ->take_last();
    users_flag_ =
        app.add_option("--users", options_.users, "With --extract, also keep N levels of users.")
            ->type_name("N")
            ->group("Inspecting")
            ->take_last();
  }

  absl::Status CheckFlags() override {
    if (name_flag_->count() > 0 && name_.empty()) return Error("--extract needs a name");
    if (users_flag_->count() > 0 && name_.empty()) return Error("--users needs --extract=NAME");
    if (options_.users < 0) return Error("--users must be 0 or more, not ", options_.users);
    if (height_flag_->count() == 0) return absl::OkStatus();
    if (name_.empty()) return Error("--height needs --extract=NAME");
    if (height_ < 0) return Error("--height must be 0 or more, not ", height_);
    options_.height = height_;
    return absl::OkStatus();
  }

  bool needs_valid_input() const override { return !name_.empty(); }

  std::unique_ptr<FeatureRun> Start(Job& /*job*/) const override {
    return name_.empty() ? nullptr : std::make_unique<ExtractRun>(name_, options_);
  }

 private:
  const CLI::Option* name_flag_ = nullptr;
  const CLI::Option* height_flag_ = nullptr;
  const CLI::Option* users_flag_ = nullptr;
  std::string name_;
  int64_t height_ = 0;
  ExtractOptions options_;
};

}  // namespace

std::unique_ptr<Feature> MakeExtractFeature() { return std::make_unique<ExtractFeature>(); }

}  // namespace hlo
