// Input text, and places in it.

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace hlo {

// A byte offset into a Source. Lines and columns are worked out only for messages.
struct Location {
  static constexpr uint32_t kNowhere = UINT32_MAX;

  uint32_t offset = kNowhere;

  bool known() const { return offset != kNowhere; }
  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the 0 in the generated comparison for a
  // pointer.
  // NOLINTNEXTLINE(modernize-use-nullptr): the 0 is in code that the compiler writes.
  friend auto operator<=>(Location, Location) = default;
};

// Both count from 1, in the file as it was saved.
struct LineAndColumn {
  int64_t line = 0;
  int64_t column = 0;
};

// The text of one input, without a byte order mark, carriage returns before line feeds, log
// prefixes, or a document around the modules; or the bytes of one that is binary, as they are.
// Immutable, and safe to share between threads.
class Source {
 public:
  // What a message shows for a place in binary data, which has no lines. Both are empty if nothing
  // is known about it.
  struct Excerpt {
    std::string context;
    std::string line;
  };

  // Text that stands for what starts at `origin` in another source.
  struct Piece {
    std::string text;
    Location origin;
  };

  // Reads a file, or standard input for "-". What happens to the file afterwards does not matter.
  static absl::StatusOr<std::shared_ptr<const Source>> Open(const std::string& path);
  // Faster than Open, but the file must not be written to while the source lives. It is for a
  // command that writes in place only to `output` and the standard streams: if the file is one of
  // these, it is read instead. `threads` is as in ParseOptions.
  static absl::StatusOr<std::shared_ptr<const Source>> Map(const std::string& path,
                                                           const std::string& output,
                                                           int threads = 1);
  static absl::StatusOr<std::shared_ptr<const Source>> FromText(std::string text,
                                                                std::string name = "<string>");
  // As Open: it may be text or binary.
  static absl::StatusOr<std::shared_ptr<const Source>> FromBytes(std::string bytes,
                                                                 std::string name = "<string>");
  // The same bytes as `binary`. Any thread may call `excerpts`.
  static std::shared_ptr<const Source> WithExcerpts(std::shared_ptr<const Source> binary,
                                                    std::function<Excerpt(Location)> excerpts);
  // The pieces in a row. Messages about them point into `original`, and show its lines.
  static std::shared_ptr<const Source> FromPieces(std::shared_ptr<const Source> original,
                                                  const std::vector<Piece>& pieces);

  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source();

  const std::string& name() const { return name_; }
  // The byte after the end is readable, and zero.
  std::string_view text() const { return text_; }
  // Whether it has control characters near its start.
  bool is_binary() const { return is_binary_; }
  Excerpt ExcerptAt(Location location) const { return excerpts_ ? excerpts_(location) : Excerpt(); }
  // Says that this part of the text will hardly be read again. If it is long and the file is
  // mapped, it then takes no memory until it is.
  void Evict(std::string_view part) const;

  // For text. The first call of either indexes the lines; later ones are logarithmic.
  LineAndColumn Resolve(Location location) const;
  std::string_view LineAt(Location location) const;
  // For one that is made of pieces; for any other, the first is null.
  const Source* original() const { return original_.get(); }
  Location Origin(Location location) const;

 private:
  explicit Source(std::string name) : name_(std::move(name)) {}

  // It may map the file if there is an `output`.
  static absl::StatusOr<std::shared_ptr<const Source>> Load(const std::string& path,
                                                            const std::string* output, int threads);
  absl::Status Read(int descriptor, const std::string* output);
  void CleanUnlessBinary(int threads = 1);
  void Clean(int threads = 1);
  void CleanLines();
  void SetText(std::string text);
  size_t LineIndex(Location location) const;

  std::string name_;
  std::string_view text_;
  std::string copy_;
  bool is_binary_ = false;
  std::shared_ptr<const Source> owner_;  // Of the text, if that is another source.
  std::function<Excerpt(Location)> excerpts_;
  std::shared_ptr<const Source> original_;
  std::vector<std::pair<Location, Location>> origins_;  // Of each piece: its start here and there.
  void* mapping_ = nullptr;
  size_t mapped_bytes_ = 0;
  std::vector<uint32_t> prefix_widths_;  // By line; empty if no line had a log prefix.
  mutable std::once_flag lines_indexed_;
  mutable std::vector<uint32_t> line_starts_;
};

}  // namespace hlo
