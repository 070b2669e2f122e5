#include "lib/support/subprocess.h"

#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

namespace hlo {
namespace {

volatile std::sig_atomic_t caught_interrupt = 0;

struct CaptureCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

// A file has no reader to keep up with it, as a pipe would.
using Capture = std::unique_ptr<std::FILE, CaptureCloser>;

std::string CapturedText(const Capture& capture) {
  std::string text;
  std::rewind(capture.get());
  char block[4096];
  while (const size_t size = std::fread(block, 1, sizeof block, capture.get())) {
    text.append(block, size);
  }
  return text;
}

absl::StatusOr<pid_t> Spawn(std::vector<std::string> arguments, const Capture& out,
                            const Capture& err) {
  std::vector<char*> argv(arguments.size() + 1);
  for (size_t i = 0; i < arguments.size(); ++i) argv[i] = arguments[i].data();
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, fileno(out.get()), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, fileno(err.get()), STDERR_FILENO);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv[0], &files, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) return Error("cannot run ", arguments[0], ": ", std::strerror(error));
  return child;
}

absl::StatusOr<SubprocessResult> AwaitChild(pid_t child, double timeout_seconds) {
  using End = SubprocessResult::End;
  const auto start = std::chrono::steady_clock::now();
  int status = 0;
  for (pid_t ended = 0; (ended = waitpid(child, &status, WNOHANG)) != child;) {
    if (ended < 0) return Error("lost track of a subprocess: ", std::strerror(errno));
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    if (caught_interrupt != 0 || (timeout_seconds > 0 && elapsed.count() > timeout_seconds)) {
      kill(-child, SIGKILL);
      waitpid(child, &status, 0);
      return SubprocessResult{caught_interrupt != 0 ? End::kInterrupted : End::kTimedOut};
    }
    // Polling adds at most a tenth to the time of a run.
    usleep(static_cast<useconds_t>(1e6 * std::clamp(elapsed.count() / 10, 0.0002, 0.02)));
  }
  return WIFEXITED(status) ? SubprocessResult{End::kExited, WEXITSTATUS(status)}
                           : SubprocessResult{End::kSignaled, WTERMSIG(status)};
}

}  // namespace

void Print(const SubprocessResult& result, Output& out) {
  switch (result.end) {
    case SubprocessResult::End::kExited:
      out << "exited with status " << result.code;
      break;
    case SubprocessResult::End::kSignaled:
      out << "was killed by signal " << result.code;
      break;
    case SubprocessResult::End::kTimedOut:
      out << "timed out";
      break;
    case SubprocessResult::End::kInterrupted:
      out << "was interrupted";
      break;
  }
}

absl::StatusOr<SubprocessResult> RunSubprocess(const std::vector<std::string>& arguments,
                                               const SubprocessOptions& options) {
  const Capture out(std::tmpfile());
  const Capture err(std::tmpfile());
  if (!out || !err) return Error("cannot make a temporary file: ", std::strerror(errno));
  HLO_ASSIGN_OR_RETURN(const pid_t child, Spawn(arguments, out, err));
  HLO_ASSIGN_OR_RETURN(SubprocessResult result, AwaitChild(child, options.timeout_seconds));
  result.out = CapturedText(out);
  result.err = CapturedText(err);
  return result;
}

void CatchInterrupts() {
  struct sigaction action = {};
  action.sa_handler = [](int number) { caught_interrupt = number; };
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup, a hang-up must stay ignored.
    struct sigaction old = {};
    sigaction(number, nullptr, &old);
    if (number != SIGHUP || old.sa_handler != SIG_IGN) sigaction(number, &action, nullptr);
  }
}

int CaughtInterrupt() { return caught_interrupt; }

absl::StatusOr<TemporaryFolder> TemporaryFolder::Make() {
  const char* parent = std::getenv("TMPDIR");
  if (parent == nullptr || *parent == '\0') parent = "/tmp";
  std::string path = StrCat(parent, "/hlo.XXXXXX");
  if (mkdtemp(path.data()) == nullptr) {
    return Error("cannot make a folder in ", parent, ": ", std::strerror(errno));
  }
  TemporaryFolder folder;
  folder.path_ = std::move(path);
  return folder;
}

TemporaryFolder::~TemporaryFolder() {
  if (path_.empty()) return;
  constexpr int kOpenFolders = 16;
  const auto remove = [](const char* path, const struct stat*, int, FTW*) {
    return std::remove(path);
  };
  nftw(path_.c_str(), remove, kOpenFolders, FTW_DEPTH | FTW_PHYS);
}

}  // namespace hlo
