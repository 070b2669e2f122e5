#include "tools/hlo-opt/command_line.h"

#include <unistd.h>

#include <new>
#include <string>
#include <vector>

#include "lib/support/console.h"
#include "lib/support/file.h"
#include "passes/pipeline.h"
#include "tools/hlo-opt/allocator.h"
#include "tools/hlo-opt/batch.h"
#include "tools/hlo-opt/flags.h"
#include "tools/hlo-opt/process_file.h"
#include "tools/hlo-opt/request.h"

namespace hlo {
namespace {

absl::StatusOr<ExitStatus> ProcessOnlyFile(const Request& request) {
  const std::string& input = request.inputs.front();
  const FilePaths paths = {input, request.output};
  HLO_RETURN_IF_ERROR(CheckInputsSurvive(request, {paths}));
  if (input == "-" && StandardErrorIsTerminal() && isatty(STDIN_FILENO) != 0) {
    PrintMessages(StrCat(kProgramName, ": note: reading standard input; see --help for usage\n"));
  }
  Output log(PrintMessages);
  const FileOutcome outcome = ProcessFile(request, paths, log);
  log << outcome.elision_warning;
  log.Flush();
  return outcome.exit_status();
}

absl::StatusOr<ExitStatus> Serve(const Request& request) {
  if (!request.answer) return request.is_batch() ? ProcessBatch(request) : ProcessOnlyFile(request);
  HLO_RETURN_IF_ERROR(WriteFile(request.output, *request.answer));
  return ExitStatus::kSuccess;
}

int RunWithPasses(int argc, const char* const* argv, PassSource passes) {
  TreatWriteSignalsAsErrors();
  try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    TuneAllocatorFor(arguments);
    const absl::StatusOr<Request> request = ParseCommandLine(arguments, passes);
    const absl::StatusOr<ExitStatus> status = request.ok() ? Serve(*request) : request.status();
    if (!status.ok()) PrintError(kProgramName, status.status());
    return static_cast<int>(status.value_or(ExitStatus::kError));
  } catch (const std::bad_alloc&) {
    PrintMessages(kProgramName);  // Nothing here allocates.
    PrintMessages(": error: out of memory\n");
    return 1;
  }
}

const std::vector<PassInfo>& SharedBuiltInPasses() {
  static const auto& passes = *new std::vector<PassInfo>(BuiltInPasses());
  return passes;
}

}  // namespace

int RunCommandLine(int argc, const char* const* argv, const std::vector<PassInfo>& passes) {
  return RunWithPasses(argc, argv, [&]() -> const std::vector<PassInfo>& { return passes; });
}

int RunCommandLine(int argc, const char* const* argv) {
  return RunWithPasses(argc, argv, SharedBuiltInPasses);
}

}  // namespace hlo
