#include "parser/pieces.h"

#include <algorithm>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "lib/support/threads.h"

namespace hlo {
namespace {

// A shorter piece would not pay for its start and for joining it.
constexpr ptrdiff_t kFewestBytesInPiece = 40 << 10;
constexpr ptrdiff_t kFewestBytesPerThread = 128 << 10;
constexpr ptrdiff_t kBytesInClaim = 4 << 10;
// Pieces are joined by one thread, so more threads than this would gain little.
constexpr int kMostParsingThreads = 8;

// The first token of a line in `text` that starts as XLA prints an instruction, or null. It is a
// guess, which holds if the piece before arrives just there.
const char* FindInstructionLine(std::string_view text) {
  constexpr std::string_view kIndent = "\n  ";
  for (size_t at = text.find(kIndent); at != text.npos; at = text.find(kIndent, at + 1)) {
    const std::string_view line = text.substr(at + kIndent.size());
    const size_t blank = line.find_first_of(" \n");
    if (blank == text.npos || !line.substr(blank).starts_with(" = ")) continue;
    if (line[0] == '%' || Scanner::Is(line[0], Scanner::kWordStart)) return line.data();
  }
  return nullptr;
}

}  // namespace

Pieces::Pieces(Scanner& in, const std::shared_ptr<const Source>& source)
    : in_(in), source_(source), unread_(in), limit_(in.end()), fewest_bytes_(kFewestBytesInPiece) {
  const std::string_view text(in.position(), in.end());
  if (in.threads() == 1 || in.allow_unknown() || std::ssize(text) < 2 * kFewestBytesPerThread)
    return;
  const auto bytes = static_cast<ptrdiff_t>(std::min(text.find("HloModule", 1), text.size()));
  limit_ = text.data() + bytes;
  threads_ = static_cast<int>(std::min<ptrdiff_t>(
      {ThreadLimit(in.threads()), kMostParsingThreads, bytes / kFewestBytesPerThread}));
  // A name may have to be looked for in each piece, so their number is bounded.
  fewest_bytes_ = std::max(kFewestBytesInPiece, bytes / 64);
}

// How far the piece may now read, or null if it has reached its end.
const char* Pieces::ClaimMore(Piece& piece, const char* position) {
  const std::lock_guard lock(mutex_);
  if (has_failed_ || (piece.end != nullptr && position > piece.end)) throw SyntaxError();
  const char* const end = piece.end != nullptr ? piece.end : unread_.end();
  // At the end too: a cut within a long last instruction would never be checked.
  piece.claimed = position + std::min(kBytesInClaim, end - position);
  return position == piece.end ? nullptr : piece.claimed;
}

Pieces::Piece* Pieces::CutOffHalf() {
  const std::lock_guard lock(mutex_);
  const auto unclaimed = [this](const Piece& piece) {
    return (piece.end != nullptr ? piece.end : limit_) - piece.claimed;
  };
  Piece& longest = *std::ranges::max_element(pieces_, {}, unclaimed);
  const ptrdiff_t half = unclaimed(longest) / 2;
  if (has_failed_ || half < fewest_bytes_) return nullptr;
  // A line that is longer has a literal, on which all threads work anyway.
  const char* const cut =
      FindInstructionLine({longest.claimed + half, static_cast<size_t>(kFewestBytesInPiece)});
  if (cut == nullptr) return nullptr;
  return &pieces_.emplace_back(Piece{cut, cut, std::exchange(longest.end, cut), nullptr});
}

void Pieces::Read(Piece& piece, Scanner& in, BodyParser& bodies) {
  while (const char* const stop = ClaimMore(piece, in.position())) {
    if (!bodies.ReadComputations(stop)) continue;
    const std::lock_guard lock(mutex_);
    if (piece.end != nullptr) throw SyntaxError();
    piece.claimed = limit_;
    return;
  }
}

void Pieces::ReadOthers() {
  while (Piece* piece = CutOffHalf()) {
    piece->reader = std::make_unique<PieceReader>(unread_, source_);
    PieceReader& reader = *piece->reader;
    reader.in.set_position(piece->begin);
    reader.builder.StartPiece();
    Read(*piece, reader.in, reader.bodies);
  }
}

void Pieces::ReadInto(BodyBuilder& builder, WrittenFrameTables& frames,
                      absl::FunctionRef<void()> read_header, BodyParser& bodies) {
  Piece& first = pieces_.emplace_back(Piece{in_.position(), in_.position(), nullptr, nullptr});
  OnThreads(threads_, [&](int thread) {
    const InterningScope scope;
    absl::Cleanup stop_all = [this] {
      const std::lock_guard lock(mutex_);
      has_failed_ = true;
    };
    if (thread == 0) {
      read_header();
      Read(first, in_, bodies);
    }
    ReadOthers();
    std::move(stop_all).Cancel();
  });

  pieces_.pop_front();
  std::ranges::sort(pieces_, {}, &Piece::begin);
  for (const Piece& piece : pieces_) {
    builder.Append(piece.reader->builder, std::move(piece.reader->module));
    frames.TrackAllOf(piece.reader->frames);
    in_.set_position(piece.reader->in.position());
  }
}

}  // namespace hlo
