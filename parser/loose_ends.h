// What the builder of a piece of text cannot do without the text before it. The module's own
// builder does it later, in the same order.

#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>

#include "parser/draft.h"
#include "parser/scope.h"

namespace hlo {

// An operand, a predecessor or a callee as the text has it.
struct Written {
  std::string_view name = {};
  Shape shape = {};  // Null if there is none.
  Location location = {};
};

// What stands before the body of a computation.
struct Heading {
  std::string_view name;
  Location location;
  Location entry_word;  // Unknown if there is no ENTRY.
  Shape result;         // Null without a signature.
};

struct LooseEnds {
  // Each stands for a call of the builder.
  struct Step {
    enum class Kind : uint8_t {
      kOperand,
      kElement,
      kPredecessor,
      kCallee,
      kInstruction,  // The next of `unfinished`.
      kOpen,         // The next of `opened`.
      kClose,        // The name is that of the thread.
    };

    Written written;
    uint32_t instruction_count;  // Of the piece's open computation at that time.
    Kind kind;
    CalleeRole role;
  };

  // An instruction as it is written, with null for each operand from before the piece, and without
  // its callees and the control edges that were put off. The rest is what its draft had, and it has
  // not.
  struct Unfinished {
    Instruction* instruction;
    Attributes async_attributes;
    uint32_t written_fields;
    uint32_t written_common;
    std::optional<Opcode> wrapped_opcode;
  };

  struct Opened {
    Heading heading;
    Computation* computation;
  };

  std::deque<Step> steps;
  std::deque<Unfinished> unfinished;
  std::deque<Opened> opened;
  // A piece starts within a body. This has the rest of that body, once it has ended.
  std::optional<Scope> first_body;
};

}  // namespace hlo
