// Names the line of the user's program, and the scope, that each instruction comes from.

#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/analysis/op_name.h"
#include "lib/ir/module.h"

namespace hlo {

struct SourceLine {
  bool known() const { return !file.empty(); }
  friend bool operator==(const SourceLine&, const SourceLine&) = default;

  std::string_view file;
  int32_t line = 0;
  bool in_library = false;  // No frame of the user's own code was recorded.
  bool borrowed = false;    // The instruction has no line, and this is a neighbour's.
  // The next frame of the user's further out, if there is one.
  std::string_view caller_file = {};
  int32_t caller_line = 0;
};

// `train.py:41` or `train.py:41 (borrowed)`; nothing if it is not known.
void Print(const SourceLine& source, Output& out);

// Its views last as long as both the SourceMap and the module.
struct Provenance {
  friend bool operator==(const Provenance&, const Provenance&) = default;

  SourceLine source;
  std::string_view scope;  // Such as `decoder/mlp`; see op_name.h.
  Phase phase = Phase::kForward;
};

// The line is the innermost stack frame outside the installed libraries, or else `source_file`. A
// fusion without metadata has that of its contents. Any other instruction borrows from the nearest
// one in its computation, or else from its caller.
//
// Works out a computation when it is first asked about, in linear time. The module need not be
// valid, and must not change while the map is in use.
class SourceMap {
 public:
  // How a computation was reached. JAX traces a function once, and leaves the rest to its calls.
  struct Context {
    friend bool operator==(const Context&, const Context&) = default;

    Provenance caller;
    Provenance function;  // Of the innermost `call`, which names inside it are relative to.
  };

  explicit SourceMap(const Module& module);

  // In a computation with several callers, as reached from the first.
  Provenance Of(const Instruction& instruction);
  // The entry's context is `{}`.
  Provenance Of(const Instruction& instruction, const Context& context);
  // The context of the callees of `caller`, which is itself in `context`.
  Context Enter(const Instruction& caller, const Context& context);

 private:
  // What one instruction's metadata says.
  struct Clue {
    SourceLine source;
    std::string_view scope;
    Phase phase = Phase::kForward;
    bool has_name = false;
    bool is_relative = false;
    bool is_line_of_call = false;  // Which holds for one of the calls only.
  };

  struct Node {
    std::vector<Clue> clues;  // By instruction id.
    std::optional<Context> first_context;
  };

  void ReadFrames();
  SourceLine LineOf(const Instruction& instruction);
  Clue NameClue(std::string_view path);
  Clue OwnClue(const Instruction& instruction);
  const std::vector<Clue>& CluesOf(const Computation& computation);
  void MarkLinesOfCalls(const Computation& computation, std::vector<Clue>& clues);
  const Context& FirstContext(const Computation& computation);
  std::string_view JoinScopes(std::string_view outer, std::string_view inner);

  const Module& module_;
  std::string_view outermost_jit_;  // What JAX's absolute names start with.
  std::vector<SourceLine> frames_;  // By stack frame id.
  std::vector<Node> nodes_;         // By computation id.
  absl::flat_hash_map<std::string_view, bool> library_files_;
  absl::flat_hash_map<std::string_view, Clue> paths_;
  absl::flat_hash_map<std::pair<const char*, const char*>, std::string_view> joined_scopes_;
  std::deque<std::string> scopes_;
};

// `train.py:41: note: 'dot.7' comes from here, in scope mlp`, without a newline, for WithLine.
// Empty if no line is known. The second form makes a map of its own, so it is for one message.
std::string SourceNote(const Instruction& instruction, const Provenance& provenance);
std::string SourceNote(const Instruction& instruction);

}  // namespace hlo
