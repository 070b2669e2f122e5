// Reads HLO text and protos, gzipped or not.

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "lib/ir/module.h"
#include "lib/support/source.h"
#include "lib/support/status.h"

namespace hlo {

// A proto may be an HloModuleProto, an HloProto or either kind of snapshot.
enum class InputFormat : uint8_t { kDetect, kHlo, kBinaryProto, kTextProto };

struct ParseOptions {
  // Carry unknown opcodes and attributes through as they are written.
  bool allow_unknown = false;
  // The most threads to use on a long module, or 0 for one on each core. The result is the same.
  int threads = 1;
  // By default the content decides.
  InputFormat format = InputFormat::kDetect;
};

// Parsing is not verifying: see Verify. Both fail if the input holds more than one module.
// `text` may be the bytes of a proto too.
absl::StatusOr<std::unique_ptr<Module>> ParseModule(std::string_view text,
                                                    const ParseOptions& options = {});
// "-" is standard input.
absl::StatusOr<std::unique_ptr<Module>> ParseModuleFile(const std::string& path,
                                                        const ParseOptions& options = {});

// A value of `shape`, written as in a constant (`{1, 2}`) or as a printed result (`s32[2] {1, 2}`).
// Messages call the text `name`.
absl::StatusOr<Literal> ParseLiteral(std::string_view text, Shape shape,
                                     std::string name = "<literal>");

// Reads the modules of one input in turn: those that follow one another, and with `split` also the
// pieces between `// -----` lines. Positions in messages count from the top of the input.
class ModuleReader {
 public:
  ModuleReader(std::shared_ptr<const Source> source, ParseOptions options, bool split = false);

  // False at the start, since an empty input is an error.
  bool done() const { return done_; }
  // After an error, reading goes on at the next piece or the next `HloModule` line.
  absl::StatusOr<std::unique_ptr<Module>> Next();

 private:
  absl::StatusOr<std::unique_ptr<Module>> ReadNext();
  void StartPiece(size_t offset);
  bool PieceIsEmpty() const;
  void SkipEmptyPieces();

  std::shared_ptr<const Source> source_;
  ParseOptions options_;
  bool split_;
  absl::Status opening_;  // Of unpacking the input.
  size_t offset_ = 0;
  size_t piece_end_ = 0;
  bool done_ = false;
};

}  // namespace hlo
