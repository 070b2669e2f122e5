// --emit. A format is one row of kEmitFormats.

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "CLI/App.hpp"
#include "lib/inspect/dot.h"
#include "lib/inspect/instruction_rows.h"
#include "tools/hlo-opt/feature.h"
#include "tools/hlo-opt/report_run.h"

namespace hlo {
namespace {

struct EmitFlags {
  DotOptions dot;
};

struct EmitFormat {
  std::string_view name;
  std::string_view help;
  std::string_view suffix;  // Of its files.
  bool needs_valid_input;
  absl::Status (*emit)(const Module& module, const EmitFlags& flags, Job& job);
  std::optional<ModuleFormat> module_format = {};  // In the place of `suffix` and `emit`.
};

absl::Status EmitDot(const Module& module, const EmitFlags& flags, Job& job) {
  const JobProgress progress(job, "drawing");
  PrintDot(module, job.out, flags.dot);
  return absl::OkStatus();
}

absl::Status EmitJsonLines(const Module& module, const EmitFlags& /*flags*/, Job& job) {
  const JobProgress progress(job, "writing rows");
  PrintJsonLines(module, job.out, CallFlopsOf(job));
  return absl::OkStatus();
}

constexpr EmitFormat kEmitFormats[] = {
    {"hlo", "HLO text, the default", "", false, nullptr, ModuleFormat::kHlo},
    {"pb", "a binary proto, the default for -o FILE.pb", "", false, nullptr,
     ModuleFormat::kBinaryProto},
    {"pbtxt", "a text proto, the default for -o FILE.pbtxt", "", false, nullptr,
     ModuleFormat::kTextProto},
    {"dot", "a graph for Graphviz", ".dot", false, EmitDot},
    {"jsonl", "a row of JSON for each instruction", ".jsonl", true, EmitJsonLines},
};

class EmitRun : public FeatureRun {
 public:
  EmitRun(Job& job, const EmitFormat& format, const EmitFlags& flags)
      : job_(job), format_(format), flags_(flags) {}

  absl::StatusOr<bool> Emit(const Module& module) override {
    HLO_RETURN_IF_ERROR(format_.emit(module, flags_, job_));
    return true;
  }

 private:
  Job& job_;
  const EmitFormat& format_;
  const EmitFlags& flags_;
};

class EmitFeature : public Feature {
 public:
  void AddFlags(CLI::App& app) override {
    std::vector<std::string> choices;
    for (const EmitFormat& format : kEmitFormats) {
      names_.push_back(format.name);
      choices.push_back(StrCat(format.name, " (", format.help, ')'));
    }
    app.add_option_function<std::string>(
           "--emit", [this](const std::string& name) { name_ = name; },
           StrCat("What to write: ", StrJoin(choices, ", "), '.'))
        ->type_name(StrJoin(names_, "|"))
        ->group("Inspecting")
        ->take_last();
    app.add_option(
           "--fold-above", flags_.dot.fold_above,
           "With --emit=dot, fold a module of over N instructions into boxes. Default: 300.")
        ->type_name("N")
        ->group("Inspecting")
        ->take_last();
    app.add_flag("--emit-proto", emit_proto_)
        ->description("XLA's name for --emit=pbtxt.")
        ->group("Inspecting")
        ->take_last();
  }

  absl::Status CheckFlags() override {
    if (emit_proto_ && !name_) name_ = "pbtxt";
    if (emit_proto_ && name_ != "pbtxt")
      return Error("--emit-proto and --emit=", *name_, " exclude each other");
    if (!name_) return absl::OkStatus();
    for (const EmitFormat& format : kEmitFormats) {
      if (format.name != name_) continue;
      format_ = &format;
      return absl::OkStatus();
    }
    return Error("--emit takes one of ", StrJoin(names_, ", "), ", not '", *name_, "'");
  }

  bool needs_valid_input() const override { return format_->needs_valid_input; }
  std::string_view result_suffix() const override { return format_->suffix; }
  std::optional<ModuleFormat> module_format() const override {
    return name_ ? format_->module_format : std::nullopt;
  }

  std::unique_ptr<FeatureRun> Start(Job& job) const override {
    return format_->emit != nullptr ? std::make_unique<EmitRun>(job, *format_, flags_) : nullptr;
  }

 private:
  std::vector<std::string_view> names_;
  std::optional<std::string> name_;
  bool emit_proto_ = false;
  EmitFlags flags_;
  const EmitFormat* format_ = kEmitFormats;
};

}  // namespace

std::unique_ptr<Feature> MakeEmitFeature() { return std::make_unique<EmitFeature>(); }

}  // namespace hlo
