// hlo-diff: compares two modules as programs, by their costs, or by their values.

#include <memory>
#include <string>

#include "lib/diff/module_diff.h"
#include "lib/diff/summary.h"
#include "lib/diff/values.h"
#include "lib/support/progress.h"
#include "lib/verify/verifier.h"
#include "parser/parser.h"
#include "tools/small_tool.h"

namespace hlo {
namespace {

constexpr char kProgram[] = "hlo-diff";
constexpr int kTrouble = 2;

constexpr char kSummary[] =
    R"(Lists the instructions that were added, removed or changed between two HLO modules.
Names, order and metadata do not count. The exit status is 0 if the modules are equal, 1 if they
differ, and 2 after an error or if there is no telling, as with constants written as {...}.
)";

constexpr char kExamples[] = R"(Examples:
  $ hlo-diff old.hlo new.hlo
  $ hlo-diff --summary old.hlo new.hlo
  $ hlo-opt model.hlo -O | hlo-diff --values model.hlo -)";

struct Flags {
  std::string old_path;
  std::string new_path;
  bool brief = false;
  bool summary = false;
  bool values = false;
  ParseOptions parse;
  ValueDiffOptions diff;
};

struct Answer {
  int exit_status;
  std::string text;
};

void AddFlags(CLI::App& app, Flags& flags) {
  app.footer(kExamples);
  app.add_option("OLD", flags.old_path, "A module, or - for standard input.")
      ->type_name("")
      ->required();
  app.add_option("NEW", flags.new_path, "The module to compare it with.")
      ->type_name("")
      ->required();
  app.add_flag("-q,--brief", flags.brief, "Only say whether the modules differ.");
  app.add_flag("--summary", flags.summary,
               "Say what changed in cost, and at which lines of Python.");
  app.add_flag("--values", flags.values,
               "Run both on sample inputs, and compare what they compute.")
      ->excludes("--summary");
  ValidationOptions& validation = flags.diff.validation;
  const auto add_tolerance = [&](const char* name, std::optional<double>& value, const char* help) {
    app.add_option(name, value, help)
        ->type_name("X")
        ->needs("--values")
        ->check(CLI::NonNegativeNumber.description(""));
  };
  add_tolerance("--rtol", validation.rtol, "The relative tolerance. Default: by element type.");
  add_tolerance("--atol", validation.atol, "The absolute tolerance. Default: by element type.");
  app.add_flag("--ordinary-inputs", validation.ordinary_inputs_only,
               "Leave out the extreme inputs.")
      ->needs("--values");
  app.add_flag("--ignore-elided", flags.diff.ignore_elided, "Take {...} constants to be equal.");
  app.add_flag("--allow-unknown", flags.parse.allow_unknown, "Compare unknown syntax as text.");
}

absl::Status CheckNothingElided(const ModuleDiff& diff) {
  if (diff.elided.empty()) return absl::OkStatus();
  const auto [before, after] = diff.elided.front();
  const Instruction& first = before->literal().is_known() ? *after : *before;
  return ErrorAt(
      first, "cannot tell whether the modules are equal: the values of '", first.name(),
      diff.elided.size() > 1 ? StrCat("' and of ", diff.elided.size() - 1, " more") : "'",
      " were left out as {...}. All else is equal, which --ignore-elided accepts");
}

absl::StatusOr<Answer> Compare(const Module& before, const Module& after, const Flags& flags) {
  const ProgressLine progress("hlo-diff: comparing");
  for (const Module* module : {&before, &after}) {
    if (!flags.summary && !flags.values) break;
    HLO_RETURN_IF_ERROR(Verify(*module, {.check_structure = false, .check_shardings = false}));
  }
  if (flags.values) {
    const ValueDiff diff = DiffValues(before, after, flags.diff);
    if (diff.answer == ValueDiff::Answer::kUnknown) return Answer{kTrouble, diff.text};
    return Answer{diff.answer == ValueDiff::Answer::kSame ? 0 : 1, diff.text};
  }
  const ModuleDiff diff = DiffModules(before, after);
  if (diff.empty() && !flags.diff.ignore_elided) HLO_RETURN_IF_ERROR(CheckNothingElided(diff));
  if (!flags.summary) return Answer{diff.empty() ? 0 : 1, flags.brief ? "" : ToString(diff)};
  HLO_ASSIGN_OR_RETURN(const DiffSummary summary, SummarizeDiff(before, after));
  return Answer{diff.empty() ? 0 : 1, ToString(summary)};
}

absl::StatusOr<int> Main(int argc, char** argv) {
  Flags flags;
  CLI::App app(kSummary, kProgram);
  AddFlags(app, flags);
  if (const auto status = ReadToolArguments(app, argc, argv, kTrouble)) return *status;
  if (flags.old_path == "-" && flags.new_path == "-")
    return Error("only one module can be standard input");

  HLO_ASSIGN_OR_RETURN(const auto before, ParseModuleFile(flags.old_path, flags.parse));
  HLO_ASSIGN_OR_RETURN(const auto after, ParseModuleFile(flags.new_path, flags.parse));
  HLO_ASSIGN_OR_RETURN(Answer answer, Compare(*before, *after, flags));
  if (flags.brief && answer.exit_status == 0) return 0;
  if (flags.brief && answer.exit_status == 1) {
    answer.text = StrCat("Modules ", flags.old_path, " and ", flags.new_path, " differ\n");
  }
  HLO_RETURN_IF_ERROR(WriteFile("-", answer.text));
  return answer.exit_status;
}

}  // namespace
}  // namespace hlo

int main(int argc, char** argv) {
  return hlo::RunTool(hlo::kProgram, hlo::kTrouble, [&] { return hlo::Main(argc, argv); });
}
