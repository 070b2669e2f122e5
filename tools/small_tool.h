// The command line that hlo-diff, hlo-reduce and hlo-update-checks have in common.

#pragma once

#include <exception>
#include <new>
#include <optional>
#include <string>
#include <string_view>

#include "CLI/App.hpp"
#include "CLI/Config.hpp"
#include "CLI/Formatter.hpp"
#include "lib/support/console.h"
#include "lib/support/file.h"

namespace hlo {

// Reads the arguments into the options of `app`, and answers --help and --version. If that is the
// end of the program, it gives the exit status, which after an error is `trouble`.
inline std::optional<int> ReadToolArguments(CLI::App& app, int argc, char** argv, int trouble) {
  TreatWriteSignalsAsErrors();
  app.set_help_flag("-h,--help", "Print this text.");
  app.set_version_flag("--version", "", "Print the version.");
  absl::Status status;
  try {
    app.parse(argc, argv);
    return std::nullopt;
  } catch (const CLI::CallForHelp&) {
    status = WriteFile("-", app.help());
  } catch (const CLI::CallForVersion&) {
    status = WriteFile("-", app.get_name() + " " HLO_VERSION "\n");
  } catch (const CLI::Error& error) {
    status = Error(error.what(), "; see --help");
  }
  if (status.ok()) return 0;
  PrintError(app.get_name(), status);
  return trouble;
}

// Runs `tool`, which gives an exit status or an error, and reports an error or an exception.
template <typename Tool>
int RunTool(std::string_view program, int trouble, Tool tool) {
  absl::StatusOr<int> result;
  try {
    result = tool();
  } catch (const std::bad_alloc&) {
    result = Error("out of memory");
  } catch (const std::exception& error) {
    result = Error(error.what());
  }
  if (result.ok()) return *result;
  PrintError(program, result.status());
  return trouble;
}

}  // namespace hlo
