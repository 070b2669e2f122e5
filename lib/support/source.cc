#include "lib/support/source.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <system_error>

#include "lib/support/byte_scan.h"
#include "lib/support/framing.h"
#include "lib/support/limits.h"
#include "lib/support/log_prefix.h"
#include "lib/support/status.h"
#include "lib/support/threads.h"

namespace hlo {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Files that were joined have a byte order mark where each of them began.
size_t PrefixLength(std::string_view line) {
  const size_t mark = line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  return mark + LogPrefixLength(line.substr(mark));
}

absl::Status InputTooLarge(std::string_view name) {
  return Error(name, " is larger than the limit of ", kMaxInputBytes, " bytes");
}

absl::Status CannotRead(std::string_view name) {
  return Error("cannot read ", name, ": ", std::generic_category().message(errno));
}

bool IsAnOutput(const struct stat& file, const std::string& output) {
  struct stat other = {};
  const auto is_same = [&](int result) {
    return result == 0 && other.st_dev == file.st_dev && other.st_ino == file.st_ino;
  };
  return is_same(fstat(STDOUT_FILENO, &other)) || is_same(fstat(STDERR_FILENO, &other)) ||
         is_same(stat(output.c_str(), &other));
}

// Calls `visit` on each line, with its line feed, for as long as that returns true.
template <typename Visit>
bool AllLines(std::string_view text, Visit visit) {
  while (!text.empty()) {
    const size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    if (!visit(text.substr(0, length))) return false;
    text.remove_prefix(length);
  }
  return true;
}

// Whether no line that ends within `part` ends in CRLF or is followed by a prefix. The text goes on
// up to `end`, where there is a zero.
bool IsCleanPart(std::string_view part, const char* end) {
  for (size_t at = 0; (at = part.find('\r', at)) != part.npos; ++at) {
    if (*(part.data() + at + 1) == '\n') return false;
  }
  // The range has the digits, the capitals and the first byte of a byte order mark.
  const auto is_suspect = [](auto c, auto next) {
    return (c == '\n') & IsInRange<'0', 'o'>(next & 0x7F);
  };
  const char* const stop = part.data() + part.size();
  for (const char* at = part.data(); (at = FindBytePair(at, stop, is_suspect)) != stop;) {
    if (PrefixLength({++at, end}) != 0) return false;
  }
  return true;
}

bool IsClean(std::string_view text, int threads) {
  constexpr size_t kPartBytes = 256 << 10;
  std::atomic<bool> is_clean = PrefixLength(text) == 0;
  ForEachInParallel((text.size() + kPartBytes - 1) / kPartBytes, threads, [&](size_t index) {
    const std::string_view part = text.substr(index * kPartBytes, kPartBytes);
    if (is_clean && !IsCleanPart(part, text.data() + text.size())) is_clean = false;
  });
  return is_clean;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Source>> Source::Open(const std::string& path) {
  return Load(path, nullptr, 1);
}

absl::StatusOr<std::shared_ptr<const Source>> Source::Map(const std::string& path,
                                                          const std::string& output, int threads) {
  return Load(path, &output, threads);
}

absl::StatusOr<std::shared_ptr<const Source>> Source::Load(const std::string& path,
                                                           const std::string* output, int threads) {
  const bool is_stdin = path == "-";
  std::shared_ptr<Source> source(new Source(is_stdin ? "<stdin>" : path));
  const int descriptor = is_stdin ? STDIN_FILENO : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return CannotRead(path);
  const absl::Status read = source->Read(descriptor, output);
  if (!is_stdin) close(descriptor);
  HLO_RETURN_IF_ERROR(read);
  source->CleanUnlessBinary(threads);
  return source;
}

absl::StatusOr<std::shared_ptr<const Source>> Source::FromText(std::string text, std::string name) {
  if (text.size() > kMaxInputBytes) return InputTooLarge(name);
  std::shared_ptr<Source> source(new Source(std::move(name)));
  source->SetText(std::move(text));
  source->Clean();
  return source;
}

absl::StatusOr<std::shared_ptr<const Source>> Source::FromBytes(std::string bytes,
                                                                std::string name) {
  if (bytes.size() > kMaxInputBytes) return InputTooLarge(name);
  std::shared_ptr<Source> source(new Source(std::move(name)));
  source->SetText(std::move(bytes));
  source->CleanUnlessBinary();
  return source;
}

std::shared_ptr<const Source> Source::WithExcerpts(std::shared_ptr<const Source> binary,
                                                   std::function<Excerpt(Location)> excerpts) {
  std::shared_ptr<Source> source(new Source(binary->name()));
  source->text_ = binary->text();
  source->is_binary_ = true;
  source->owner_ = std::move(binary);
  source->excerpts_ = std::move(excerpts);
  return source;
}

std::shared_ptr<const Source> Source::FromPieces(std::shared_ptr<const Source> original,
                                                 const std::vector<Piece>& pieces) {
  std::shared_ptr<Source> source(new Source(original->name()));
  std::string text;
  for (const Piece& piece : pieces) {
    source->origins_.emplace_back(Location{static_cast<uint32_t>(text.size())}, piece.origin);
    text += piece.text;
  }
  source->SetText(std::move(text));
  source->original_ = std::move(original);
  return source;
}

Source::~Source() {
  if (mapping_ != nullptr) munmap(mapping_, mapped_bytes_);
}

void Source::Evict(std::string_view part) const {
  constexpr size_t kBlockBytes = size_t{64} * 1024;  // A multiple of any size of page.
  if (mapping_ == nullptr || part.size() < 2 * kBlockBytes) return;
  char* const file = static_cast<char*>(mapping_);
  const size_t offset = part.data() - file;
  const size_t skipped = -offset % kBlockBytes;
  madvise(file + offset + skipped, (part.size() - skipped) / kBlockBytes * kBlockBytes,
          MADV_DONTNEED);
}

absl::Status Source::Read(int descriptor, const std::string* output) {
  struct stat file = {};
  if (fstat(descriptor, &file) != 0) return CannotRead(name_);
  if (S_ISDIR(file.st_mode)) {
    return Error(name_, " is a folder; name the HLO text files in it instead");
  }
  if (file.st_size > kMaxInputBytes) return InputTooLarge(name_);

  // The rest of a mapping's last page is zero, which gives the text its end mark. Files that fill
  // that page, small files and pipes are read instead.
  constexpr size_t kBlockBytes = size_t{64} * 1024;
  const size_t size = file.st_size;
  if (output != nullptr && S_ISREG(file.st_mode) && size > kBlockBytes &&
      size % sysconf(_SC_PAGESIZE) != 0 && lseek(descriptor, 0, SEEK_CUR) == 0 &&
      !IsAnOutput(file, *output)) {
    void* mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, descriptor, 0);
    if (mapping != MAP_FAILED) {
      mapping_ = mapping;
      mapped_bytes_ = size;
      text_ = {static_cast<const char*>(mapping), size};
      return absl::OkStatus();
    }
  }

  copy_.reserve(size);
  char block[kBlockBytes];
  while (const ssize_t count = read(descriptor, block, sizeof(block))) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return CannotRead(name_);
    if (copy_.size() + count > kMaxInputBytes) return InputTooLarge(name_);
    copy_.append(block, count);
  }
  text_ = copy_;
  return absl::OkStatus();
}

void Source::CleanUnlessBinary(int threads) {
  constexpr size_t kHeadBytes = size_t{64} * 1024;
  is_binary_ = HasByte(text_.substr(0, kHeadBytes),
                       [](auto c) { return ((c >= 0) & (c < '\t')) | ((c > '\r') & (c < ' ')); });
  if (!is_binary_) Clean(threads);
}

void Source::Clean(int threads) {
  if (text_.starts_with(kByteOrderMark)) text_.remove_prefix(kByteOrderMark.size());
  if (text_.find('\n') == std::string_view::npos) {  // Any lines end in a carriage return alone.
    std::string lines(text_);
    std::replace(lines.begin(), lines.end(), '\r', '\n');
    SetText(std::move(lines));
  }
  if (!IsClean(text_, threads)) CleanLines();
  if (std::optional<std::string> bare = WithoutFraming(text_)) SetText(*std::move(bare));
}

void Source::CleanLines() {
  std::string cleaned;
  cleaned.reserve(text_.size());
  AllLines(text_, [&](std::string_view line) {
    line.remove_prefix(prefix_widths_.emplace_back(PrefixLength(line)));
    if (line.ends_with("\r\n")) {
      cleaned.append(line, 0, line.size() - 2).push_back('\n');
    } else {
      cleaned.append(line);
    }
    return true;
  });
  SetText(std::move(cleaned));
}

void Source::SetText(std::string text) {
  if (mapping_ != nullptr) munmap(std::exchange(mapping_, nullptr), mapped_bytes_);
  copy_ = std::move(text);
  text_ = copy_;
}

size_t Source::LineIndex(Location location) const {
  std::call_once(lines_indexed_, [this] {
    line_starts_.push_back(0);
    AllLines(text_, [this](std::string_view line) {
      if (line.ends_with('\n')) line_starts_.push_back(line_starts_.back() + line.size());
      return true;
    });
  });
  return std::upper_bound(line_starts_.begin(), line_starts_.end(), location.offset) -
         line_starts_.begin() - 1;
}

Location Source::Origin(Location location) const {
  const auto [start, origin] =
      *--std::upper_bound(origins_.begin(), origins_.end(), std::pair(location, Location()));
  const size_t offset = size_t{origin.offset} + (location.offset - start.offset);
  return {static_cast<uint32_t>(std::min(offset, original_->text().size()))};
}

LineAndColumn Source::Resolve(Location location) const {
  const size_t line = LineIndex(location);
  const int64_t prefix = line < prefix_widths_.size() ? prefix_widths_[line] : 0;
  return {static_cast<int64_t>(line) + 1, location.offset - line_starts_[line] + prefix + 1};
}

std::string_view Source::LineAt(Location location) const {
  const size_t line = LineIndex(location);
  const size_t end = line + 1 < line_starts_.size() ? line_starts_[line + 1] - 1 : text_.size();
  return text_.substr(line_starts_[line], end - line_starts_[line]);
}

}  // namespace hlo
