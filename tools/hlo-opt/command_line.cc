#include "tools/hlo-opt/command_line.h"

#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <string>

#include "lib/support/console.h"
#include "lib/support/file.h"
#include "tools/hlo-opt/batch.h"
#include "tools/hlo-opt/flags.h"
#include "tools/hlo-opt/process_file.h"
#include "tools/hlo-opt/request.h"

namespace hlo {
namespace {

// For a process that handles one file and ends. Freed memory is kept for reuse, since fresh pages
// cost far more, and the second thread gets no heap of its own, which would reserve 64 MiB.
void TuneAllocator() {
#ifdef __GLIBC__
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  mallopt(M_TOP_PAD, 1 << 20);
#endif
}

bool ProcessOnlyFile(const Request& request) {
  TuneAllocator();
  const std::string& input = request.inputs.front();
  if (input == "-" && StandardErrorIsTerminal() && isatty(STDIN_FILENO) != 0) {
    PrintMessages(StrCat(kProgramName, ": note: reading standard input; see --help for usage\n"));
  }
  Output log(PrintMessages);
  const FileOutcome outcome = ProcessFile(request, {input, request.output}, log);
  log << outcome.elision_warning;
  log.Flush();
  return outcome.ok;
}

bool Succeeded(const absl::Status& status) {
  if (!status.ok()) PrintError(kProgramName, status);
  return status.ok();
}

bool Serve(const Request& request) {
  if (request.answer) return Succeeded(WriteFile(request.output, *request.answer));
  return request.is_batch() ? Succeeded(ProcessBatch(request)) : ProcessOnlyFile(request);
}

}  // namespace

int RunCommandLine(int argc, const char* const* argv, const std::vector<PassInfo>& passes) {
  TreatWriteSignalsAsErrors();
  const absl::StatusOr<Request> request = ParseCommandLine({argv + 1, argv + argc}, passes);
  return Succeeded(request.status()) && Serve(*request) ? 0 : 1;
}

}  // namespace hlo
