// A dump folder as the input, with --module and --timeline

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <system_error>

#include "CLI/App.hpp"
#include "lib/driver/dump_folder.h"
#include "lib/driver/timeline.h"
#include "lib/support/file.h"
#include "lib/support/progress.h"
#include "tools/hlo-opt/feature.h"

namespace hlo {
namespace {

class DumpFolderFeature : public Feature {
 public:
  void AddFlags(CLI::App& app) override {
    app_ = &app;
    app.add_option(
           "--module", name_,
           "If the input is a folder of XLA's dumps, work on the last stage of this module. "
           "Without this, list its modules.")
        ->type_name("NAME")
        ->group("Input")
        ->take_last();
    app.add_flag("--timeline", wants_timeline_)
        ->description("With --module, print what each of XLA's passes changed.")
        ->group("Input")
        ->take_last();
  }

  absl::Status ChooseInputs(std::vector<std::string>& inputs,
                            std::optional<std::string>& answer) const override {
    const bool has_name = app_->count("--module") > 0;
    std::error_code ignored;
    if (inputs.size() != 1 || !std::filesystem::is_directory(inputs[0], ignored)) {
      if (!has_name && !wants_timeline_) return absl::OkStatus();
      return Error(
          "--module and --timeline need one input: a folder that --xla_dump_to has written");
    }
    HLO_ASSIGN_OR_RETURN(const std::vector<DumpedModule> modules, ListDumpFolder(inputs[0]));
    const CLI::Option* work = FlagThatWorksOnAModule();
    Output out;
    if (work == nullptr && (wants_timeline_ || !has_name))
      HLO_RETURN_IF_ERROR(CheckDumpsSurvive(modules));
    if (!has_name && !wants_timeline_ && work == nullptr) {
      PrintDumpedModules(modules, out);
      answer = out.Take();
      return absl::OkStatus();
    }
    if (!has_name && modules.size() > 1) {
      return Error("'", inputs[0], "' holds ", modules.size(),
                   " modules; choose one with --module=NAME, or give no flag to list them");
    }
    HLO_ASSIGN_OR_RETURN(const DumpedModule module, FindDumpedModule(modules, name_));
    inputs[0] = module.stages.back().path;
    if (!wants_timeline_) return absl::OkStatus();
    if (work != nullptr) return Error("--timeline cannot be used with ", work->get_name());
    PrintTimeline(Trace(module), out);
    if (module.stages.size() <= 2)
      out << "For a row for each pass, dump with --xla_dump_hlo_pass_re=.*\n";
    answer = out.Take();
    return absl::OkStatus();
  }

  std::unique_ptr<FeatureRun> Start(Job& /*job*/) const override { return nullptr; }

 private:
  // XLA's own flags may have come from XLA_FLAGS.
  const CLI::Option* FlagThatWorksOnAModule() const {
    for (const CLI::Option* flag : app_->parse_order()) {
      const bool is_idle = (flag->get_group() == "Input" && !flag->check_name("--verify")) ||
                           flag->check_name("-o") || flag->check_name("-j") ||
                           flag->check_name("--verify-each") ||
                           flag->get_name().starts_with("--xla_");
      if (!is_idle) return flag;
    }
    return nullptr;
  }

  absl::Status CheckDumpsSurvive(const std::vector<DumpedModule>& modules) const {
    const std::vector<std::string>& paths = app_->get_option("-o")->results();
    const std::optional<FileIdentity> output =
        paths.empty() ? std::nullopt : IdentifyFile(paths.back());
    for (const DumpedModule& module : modules) {
      for (const DumpedModule::Stage& stage : module.stages) {
        if (!output || IdentifyFile(stage.path) != output) continue;
        return Error("'", paths.back(),
                     "' is an input, and the result is no module to take its place");
      }
    }
    return absl::OkStatus();
  }

  static std::vector<TimelineRow> Trace(const DumpedModule& module) {
    ProgressLine line("");
    // A dump of a newer XLA is still worth counting.
    return TraceTimeline(module, {{.allow_unknown = true}, [&](size_t done) {
                                    line.Update(StrCat("hlo-opt: reading stage ", done + 1, " of ",
                                                       module.stages.size()));
                                  }});
  }

  const CLI::App* app_ = nullptr;
  std::string name_;
  bool wants_timeline_ = false;
};

}  // namespace

std::unique_ptr<Feature> MakeDumpFolderFeature() { return std::make_unique<DumpFolderFeature>(); }

}  // namespace hlo
