// Reads the computations of one module on several threads.
//
// The first thread starts at the top. A thread without work takes the second half of what another
// has left, from the start of some instruction, and builds it in a module of its own. So the cuts
// follow the speed of each thread, and one that never gets a core leaves none.

#pragma once

#include <deque>
#include <memory>
#include <utility>

#include "absl/functional/function_ref.h"
#include "lib/support/waiting.h"
#include "parser/body_parser.h"

namespace hlo {

// All that reads computations into a new module.
struct PieceReader {
  PieceReader(Scanner scanner, const std::shared_ptr<const Source>& source)
      : in(std::move(scanner)),
        module(std::make_unique<Module>("_", source)),
        builder(*module, in.LocationOf(in.end())),
        bodies(in, shapes, frames, builder) {}

  Scanner in;
  std::unique_ptr<Module> module;
  ShapeReader shapes;
  WrittenFrameTables frames;
  BodyBuilder builder;
  BodyParser bodies;
};

class Pieces {
 public:
  // `in` is at the start of the module, and tells how many threads to use.
  Pieces(Scanner& in, const std::shared_ptr<const Source>& source);

  bool are_worthwhile() const { return threads_ > 1; }

  // As `read_header` and then `bodies.ReadComputations`, but for the errors: a SyntaxError means
  // only that the module must be read in one piece, which then tells what is wrong, if anything.
  void ReadInto(BodyBuilder& builder, WrittenFrameTables& frames,
                absl::FunctionRef<void()> read_header, BodyParser& bodies);

 private:
  // Of the instructions that start within a range of the text.
  struct Piece {
    const char* begin;
    const char* claimed;  // Its thread may read up to here without asking.
    const char* end;      // Null for the last one, which ends with the module.
    std::unique_ptr<PieceReader> reader;
  };

  const char* ClaimMore(Piece& piece, const char* position);
  Piece* CutOffHalf();
  void Read(Piece& piece, Scanner& in, BodyParser& bodies);
  void ReadOthers();

  Scanner& in_;
  const std::shared_ptr<const Source>& source_;
  const Scanner unread_;    // A copy of `in_` as it was.
  const char* limit_;       // No cut is beyond this, so that none is in the next module.
  ptrdiff_t fewest_bytes_;  // In a piece.
  int threads_ = 1;

  BriefMutex mutex_;
  std::deque<Piece> pieces_;
  bool has_failed_ = false;
};

}  // namespace hlo
