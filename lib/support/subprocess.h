// Runs other programs.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/support/status.h"

namespace hlo {

struct SubprocessOptions {
  double timeout_seconds = 0;  // 0 for none.
};

struct SubprocessResult {
  enum class End : uint8_t { kExited, kSignaled, kTimedOut, kInterrupted };

  bool succeeded() const { return end == End::kExited && code == 0; }

  End end = End::kExited;
  int code = 0;  // The exit status or the signal.
  std::string out;
  std::string err;
};

// How it ended, such as "exited with status 1".
void Print(const SubprocessResult& result, Output& out);

// Finds `arguments[0]` on PATH, runs it with no input, and waits. A timeout or an interrupt kills
// it together with the processes that it started. The error is for a program that did not start.
absl::StatusOr<SubprocessResult> RunSubprocess(const std::vector<std::string>& arguments,
                                               const SubprocessOptions& options = {});

// From now on SIGINT, SIGTERM and SIGHUP do not end this process, but only its subprocesses. Those
// have their own process group, so without this Ctrl-C would leave them running.
void CatchInterrupts();
// The signal that was caught, or 0.
int CaughtInterrupt();

// A new folder in $TMPDIR that is removed with this object.
class TemporaryFolder {
 public:
  static absl::StatusOr<TemporaryFolder> Make();

  TemporaryFolder(TemporaryFolder&& other) noexcept { path_.swap(other.path_); }
  TemporaryFolder& operator=(TemporaryFolder&&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }

 private:
  TemporaryFolder() = default;

  std::string path_;
};

}  // namespace hlo
