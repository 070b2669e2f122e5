#include "lib/support/console.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "lib/support/diagnostic.h"
#include "lib/support/status.h"

namespace hlo {
namespace {

std::string_view EnvironmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool WantsColor() {
  return StandardErrorIsTerminal() && EnvironmentVariable("NO_COLOR").empty() &&
         EnvironmentVariable("TERM") != "dumb";
}

}  // namespace

bool StandardErrorIsTerminal() { return isatty(STDERR_FILENO) != 0; }

void PrintMessages(std::string_view messages) {
  if (messages.empty()) return;
  const std::string text = WantsColor() ? Colorize(messages) : std::string(messages);
  std::fwrite(text.data(), 1, text.size(), stderr);
}

std::string RenderError(std::string_view program, const absl::Status& error) {
  const std::string_view message = MessageOf(error);
  return StrCat(IsRendered(error) ? "" : StrCat(program, ": error: "), message,
                message.ends_with('\n') ? "" : "\n");
}

void PrintError(std::string_view program, const absl::Status& error) {
  PrintMessages(RenderError(program, error));
}

}  // namespace hlo
