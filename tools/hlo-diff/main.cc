// hlo-diff: compares two modules as programs.

#include <memory>
#include <string>

#include "lib/diff/module_diff.h"
#include "parser/parser.h"
#include "tools/small_tool.h"

namespace hlo {
namespace {

constexpr char kProgram[] = "hlo-diff";
constexpr int kTrouble = 2;

constexpr char kSummary[] =
    R"(Lists the instructions that were added, removed or changed between two HLO modules.
Names, order and metadata do not count. The exit status is 0 if the modules are equal, 1 if they
differ, and 2 after an error, or if only constants that were written as {...} could differ.
)";

constexpr char kExamples[] = R"(Examples:
  $ hlo-diff old.hlo new.hlo
  $ hlo-opt model.hlo --passes=cse | hlo-diff model.hlo -)";

absl::Status CheckNothingElided(const ModuleDiff& diff) {
  if (diff.elided.empty()) return absl::OkStatus();
  const auto [before, after] = diff.elided.front();
  const Instruction& first = before->literal().is_known() ? *after : *before;
  return ErrorAt(
      first, "cannot tell whether the modules are equal: the values of '", first.name(),
      diff.elided.size() > 1 ? StrCat("' and of ", diff.elided.size() - 1, " more") : "'",
      " were left out as {...}. All else is equal, which --ignore-elided accepts");
}

absl::StatusOr<int> Main(int argc, char** argv) {
  std::string old_path;
  std::string new_path;
  bool brief = false;
  bool ignore_elided = false;
  ParseOptions parse;
  CLI::App app(kSummary, kProgram);
  app.footer(kExamples);
  app.add_option("OLD", old_path, "A module, or - for standard input.")->type_name("")->required();
  app.add_option("NEW", new_path, "The module to compare it with.")->type_name("")->required();
  app.add_flag("-q,--brief", brief, "Only say whether the modules differ.");
  app.add_flag("--ignore-elided", ignore_elided,
               "Take a {...} constant to equal any of its shape.");
  app.add_flag("--allow-unknown", parse.allow_unknown, "Compare unknown syntax as text.");
  if (const auto status = ReadToolArguments(app, argc, argv, kTrouble)) return *status;
  if (old_path == "-" && new_path == "-") return Error("only one module can be standard input");

  HLO_ASSIGN_OR_RETURN(const std::unique_ptr<Module> before, ParseModuleFile(old_path, parse));
  HLO_ASSIGN_OR_RETURN(const std::unique_ptr<Module> after, ParseModuleFile(new_path, parse));
  const ModuleDiff diff = DiffModules(*before, *after);
  if (diff.empty() && !ignore_elided) HLO_RETURN_IF_ERROR(CheckNothingElided(diff));
  if (diff.empty()) return 0;
  HLO_RETURN_IF_ERROR(WriteFile(
      "-", brief ? StrCat("Modules ", old_path, " and ", new_path, " differ\n") : ToString(diff)));
  return 1;
}

}  // namespace
}  // namespace hlo

int main(int argc, char** argv) {
  return hlo::RunTool(hlo::kProgram, hlo::kTrouble, [&] { return hlo::Main(argc, argv); });
}
