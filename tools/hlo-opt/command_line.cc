#include "tools/hlo-opt/command_line.h"

#include <unistd.h>

#include <new>
#include <string>

#include "lib/support/console.h"
#include "lib/support/file.h"
#include "tools/hlo-opt/allocator.h"
#include "tools/hlo-opt/batch.h"
#include "tools/hlo-opt/flags.h"
#include "tools/hlo-opt/process_file.h"
#include "tools/hlo-opt/request.h"

namespace hlo {
namespace {

bool Succeeded(const absl::Status& status) {
  if (!status.ok()) PrintError(kProgramName, status);
  return status.ok();
}

bool ProcessOnlyFile(const Request& request) {
  const std::string& input = request.inputs.front();
  const FilePaths paths = {input, request.output};
  if (!Succeeded(CheckInputsSurvive(request, {paths}))) return false;
  TuneAllocatorFor(input);
  if (input == "-" && StandardErrorIsTerminal() && isatty(STDIN_FILENO) != 0) {
    PrintMessages(StrCat(kProgramName, ": note: reading standard input; see --help for usage\n"));
  }
  Output log(PrintMessages);
  const FileOutcome outcome = ProcessFile(request, paths, log);
  log << outcome.elision_warning;
  log.Flush();
  return outcome.ok;
}

bool Serve(const Request& request) {
  if (request.answer) return Succeeded(WriteFile(request.output, *request.answer));
  return request.is_batch() ? Succeeded(ProcessBatch(request)) : ProcessOnlyFile(request);
}

}  // namespace

int RunCommandLine(int argc, const char* const* argv, const std::vector<PassInfo>& passes) {
  TreatWriteSignalsAsErrors();
  try {
    const absl::StatusOr<Request> request = ParseCommandLine({argv + 1, argv + argc}, passes);
    return Succeeded(request.status()) && Serve(*request) ? 0 : 1;
  } catch (const std::bad_alloc&) {
    PrintMessages(kProgramName);  // Nothing here allocates.
    PrintMessages(": error: out of memory\n");
    return 1;
  }
}

}  // namespace hlo
