// hlo-reduce: shrinks a module for as long as a command accepts it.

#include <memory>
#include <string>

#include "lib/reduce/reducer.h"
#include "lib/support/diagnostic.h"
#include "lib/support/subprocess.h"
#include "lib/verify/verifier.h"
#include "parser/parser.h"
#include "tools/hlo-reduce/command_judge.h"
#include "tools/small_tool.h"

namespace hlo {
namespace {

constexpr char kProgram[] = "hlo-reduce";

constexpr char kSummary[] =
    R"(Shrinks an HLO module for as long as COMMAND exits with status 0. COMMAND is run by /bin/sh,
with the path of a valid candidate as its last argument. Ctrl-C keeps the best so far.
The candidates and the result are HLO text, or protos if OUT ends in .pb or .pbtxt.
)";

constexpr char kExamples[] = R"(Examples:
  $ hlo-reduce model.hlo --test='grep -q " convolution("' -o small.hlo
  $ hlo-reduce model.hlo --test='! hlo-opt -O --validate=partial' -o wrong.hlo
  $ hlo-reduce model.hlo --test=./still-crashes.sh --timeout=60 -o crash.hlo)";

absl::StatusOr<int> Main(int argc, char** argv) {
  std::string path;
  JudgeOptions options;
  ParseOptions parse;
  CLI::App app(kSummary, kProgram);
  app.footer(kExamples);
  app.add_option("FILE", path, "A valid module, or - for standard input.")
      ->type_name("")
      ->required();
  app.add_option("--test", options.command, "Exits with 0 if a module is still interesting.")
      ->type_name("COMMAND")
      ->required();
  app.add_option("-o,--output", options.output, "Holds the best so far. Default: standard output.")
      ->type_name("OUT");
  app.add_option("--timeout", options.run.timeout_seconds, "A test that takes longer has failed.")
      ->type_name("SECONDS");
  app.add_flag("-q,--quiet", options.quiet, "Show no progress.");
  app.add_flag("--allow-unknown", parse.allow_unknown, "Carry unknown syntax through.");
  if (const auto status = ReadToolArguments(app, argc, argv, 1)) return *status;
  if (!(options.run.timeout_seconds >= 0)) return Error("--timeout must be 0 or more seconds");

  HLO_ASSIGN_OR_RETURN(const std::unique_ptr<Module> module, ParseModuleFile(path, parse));
  if (const absl::Status valid = Verify(*module); !valid.ok()) {
    return WithLine(valid, "note: hlo-reduce needs a valid module to start from");
  }
  CatchInterrupts();
  HLO_ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Make());
  CommandJudge judge(options, folder);
  HLO_RETURN_IF_ERROR(judge.Start(*module));
  HLO_RETURN_IF_ERROR(ReduceModule(*module, judge).status());
  HLO_RETURN_IF_ERROR(judge.Finish());
  // What a shell reports for a process that the signal killed.
  return CaughtInterrupt() != 0 ? 128 + CaughtInterrupt() : 0;
}

}  // namespace
}  // namespace hlo

int main(int argc, char** argv) {
  return hlo::RunTool(hlo::kProgram, 1, [&] { return hlo::Main(argc, argv); });
}
