#include "lib/support/file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

namespace hlo {
namespace {

// The descriptor of this process that `path` stands for, or -1.
int DescriptorNamed(std::string_view path) {
  if (path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
    if (!path.starts_with(folder)) continue;
    int descriptor = -1;
    const char* end = path.data() + path.size();
    if (std::from_chars(path.data() + folder.size(), end, descriptor).ptr == end) return descriptor;
  }
  return -1;
}

// Unlike realpath, this follows a link whose target does not exist yet, and stops at a descriptor.
std::string FollowLinks(std::filesystem::path path) {
  constexpr int kMaxLinks = 40;
  std::error_code not_a_link;
  for (int i = 0; i < kMaxLinks && DescriptorNamed(path.native()) < 0; ++i) {
    const std::filesystem::path next = std::filesystem::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / next;
  }
  return path.string();
}

// With its final slash.
std::string FolderOf(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

std::string PathOfDescriptor(int descriptor) { return StrCat("/proc/self/fd/", descriptor); }

// A file that has no name until one is linked to it, so that not even a killed process leaves it
// behind. Returns -1 where the system has no such files.
int OpenNameless([[maybe_unused]] const std::string& folder, [[maybe_unused]] unsigned mode) {
#ifdef O_TMPFILE
  const int descriptor = open(folder.c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, mode);
  if (descriptor < 0 || access(PathOfDescriptor(descriptor).c_str(), F_OK) == 0) return descriptor;
  close(descriptor);
#endif
  return -1;
}

// Returns an errno value, or 0.
int WriteAll(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(written);
    } else if (errno == EAGAIN) {  // The parent process left the pipe non-blocking.
      pollfd writable = {.fd = descriptor, .events = POLLOUT};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

// Puts the contents of `source` in the place of those of `target`. Returns an errno value, or 0.
int CopyContents(int source, int target) {
  const off_t size = lseek(source, 0, SEEK_END);
  const off_t old_size = lseek(target, 0, SEEK_END);
  // A full disk shows here, while the old contents are still whole.
  if (size > old_size) {
    const int error = posix_fallocate(target, old_size, size - old_size);
    if (error != 0) return ftruncate(target, old_size) == 0 ? error : errno;
  }
  if (lseek(source, 0, SEEK_SET) < 0 || lseek(target, 0, SEEK_SET) < 0) return errno;
  char block[1 << 16];
  while (const ssize_t count = read(source, block, sizeof(block))) {
    if (count < 0) return errno;
    if (const int error = WriteAll(target, {block, static_cast<size_t>(count)})) return error;
  }
  return ftruncate(target, size) == 0 ? 0 : errno;
}

}  // namespace

OutputFile::OutputFile(std::string path)
    : path_(std::move(path)), out_([this](std::string_view text) { Write(text); }) {}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0 && !is_standard_output()) close(descriptor_);
  if (!aside_.empty()) unlink(aside_.c_str());
}

absl::StatusOr<std::unique_ptr<OutputFile>> OutputFile::Open(const std::string& path) {
  if (path.empty()) return Error("the name of the output file is empty");
  std::unique_ptr<OutputFile> file(new OutputFile(path));
  file->Prepare();
  HLO_RETURN_IF_ERROR(file->status());
  return file;
}

void OutputFile::Prepare() {
  if (is_standard_output()) {
    descriptor_ = STDOUT_FILENO;
    return;
  }
  std::string target = FollowLinks(path_);
  // Opening it anew would give it a position of its own, and others would write over the text.
  if (const int inherited = DescriptorNamed(target); inherited >= 0) {
    descriptor_ = fcntl(inherited, F_DUPFD_CLOEXEC, 0);
    if (descriptor_ < 0) error_ = errno;
    return;
  }
  struct stat existing = {};
  if (stat(path_.c_str(), &existing) == 0) {
    if (!S_ISREG(existing.st_mode) || path_.starts_with("/proc/")) {
      descriptor_ = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
      if (descriptor_ < 0) error_ = errno;
      return;
    }
    rights_ = {existing.st_uid, existing.st_gid, existing.st_mode & 07777};
    if (access(path_.c_str(), W_OK) != 0) error_ = errno;
  } else if (errno != ENOENT) {
    error_ = errno;
  }
  target_ = std::move(target);
  if (!failed() && access(FolderOf(target_).c_str(), W_OK) != 0) error_ = errno;
}

// Calls `create` on new names beside the target, until it finds one free or fails otherwise.
template <typename Create>
void OutputFile::NameAside(Create create) {
  static std::atomic<uint64_t> count = 0;
  do {
    aside_ = StrCat(FolderOf(target_), ".hlo-", getpid(), "-", count++, ".tmp");
    error_ = create(aside_.c_str()) < 0 ? errno : 0;
  } while (error_ == EEXIST);
  if (failed()) aside_.clear();
}

void OutputFile::CreateAside() {
  const unsigned mode = rights_ ? rights_->mode : 0666;
  descriptor_ = OpenNameless(FolderOf(target_), mode);
  if (descriptor_ < 0) {
    NameAside([&](const char* name) {
      return descriptor_ = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    });
  }
  if (failed() || !rights_) return;
  can_stand_in_ = fchown(descriptor_, rights_->owner, rights_->group) == 0;
  // Undoes the umask. Some file systems have no modes to set.
  fchmod(descriptor_, can_stand_in_ ? mode : 0600);
}

void OutputFile::CopyOverTarget() {
  const int target = open(target_.c_str(), O_WRONLY | O_CLOEXEC);
  error_ = target < 0 ? errno : CopyContents(descriptor_, target);
  if (target >= 0 && close(target) != 0 && !failed()) error_ = errno;
}

void OutputFile::Write(std::string_view text) {
  if (!failed() && descriptor_ < 0) CreateAside();
  if (!failed()) error_ = WriteAll(descriptor_, text);
}

absl::Status OutputFile::Commit() {
  Write(out_.text());
  out_.Clear();
  if (!failed() && !can_stand_in_) {
    CopyOverTarget();
    return status();
  }
  if (!failed() && !target_.empty() && aside_.empty()) {
    NameAside([path = PathOfDescriptor(descriptor_)](const char* name) {
      return linkat(AT_FDCWD, path.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW);
    });
  }
  if (failed() || is_standard_output()) return status();
  const bool done = close(std::exchange(descriptor_, -1)) == 0 &&
                    (aside_.empty() || std::rename(aside_.c_str(), target_.c_str()) == 0);
  if (done) {
    aside_.clear();
  } else {
    error_ = errno;
  }
  return status();
}

absl::Status OutputFile::status() const {
  if (!failed()) return absl::OkStatus();
  return Error("cannot write ", is_standard_output() ? "standard output" : StrCat("'", path_, "'"),
               ": ", std::generic_category().message(error_));
}

absl::Status WriteFile(const std::string& path, std::string_view text) {
  HLO_ASSIGN_OR_RETURN(const std::unique_ptr<OutputFile> file, OutputFile::Open(path));
  file->out() << text;
  return file->Commit();
}

std::optional<FileIdentity> IdentifyFile(const std::string& path) {
  struct stat file = {};
  if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return std::nullopt;
  return FileIdentity(file.st_dev, file.st_ino);
}

absl::Status MakeFolders(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) return Error("cannot make the folder '", path, "': ", error.message());
  return absl::OkStatus();
}

void TreatWriteSignalsAsErrors() {
  // A handler is reset by exec, and SIG_IGN is not.
  for (int number : {SIGPIPE, SIGXFSZ}) std::signal(number, [](int /*number*/) {});
}

}  // namespace hlo
