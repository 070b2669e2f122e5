// Writes HLO text.

#pragma once

#include <string>

#include "lib/ir/module.h"
#include "lib/support/output.h"

namespace hlo {

// By default the text reads back as the same module, here and in the XLA that the input came from.
struct PrintOptions {
  // Otherwise the text is byte for byte XLA's default, which loses values: a tuple, or an array of
  // over 10 elements, is `{...}`, negative zero is `-0`, and an epsilon has six digits.
  bool large_constants = true;
  bool metadata = true;
  // Otherwise XLA's short form: no `%`, signatures or operand index comments.
  bool long_text = true;
  // `OP-start` and `OP-done` for an async wrapper of one operation.
  bool async_sugar = false;
  // A stack frame's file, line and column in place of its id.
  bool inline_stack_frames = false;
  // `%tuple#1` for an operand that is a get-tuple-element, which then has no line of its own.
  bool compact_gte = false;
  // The most threads to use on a long module, or 0 for one on each core. The text is the same.
  int threads = 1;
};

struct PrintSummary {
  // Constants whose known values were left out, and the first of them.
  int64_t elided_constants = 0;
  const Instruction* first_elided = nullptr;
};

// The text ends with an empty line.
PrintSummary PrintModule(const Module& module, const PrintOptions& options, Output& out);
// Without a final newline.
void PrintComputation(const Computation& computation, const PrintOptions& options, Output& out);
// `%name = shape opcode(operands), attributes`, without indentation, ROOT or a newline.
void PrintInstruction(const Instruction& instruction, const PrintOptions& options, Output& out);

std::string ToString(const Module& module, const PrintOptions& options = {});
std::string ToString(const Computation& computation, const PrintOptions& options = {});
std::string ToString(const Instruction& instruction, const PrintOptions& options = {});

}  // namespace hlo
