// Writes HLO text, byte for byte as XLA does.

#pragma once

#include <string>

#include "lib/ir/module.h"
#include "lib/support/output.h"

namespace hlo {

// The defaults are those of XLA's hlo-opt.
struct PrintOptions {
  // Otherwise a tuple, or an array of over 10 elements, is `{...}` and does not read back.
  bool large_constants = false;
  bool metadata = true;
  // Otherwise XLA's short form: no `%`, signatures or operand index comments.
  bool long_text = true;
  // `OP-start` and `OP-done` for an async wrapper of one operation.
  bool async_sugar = false;
  // A stack frame's file, line and column in place of its id.
  bool inline_stack_frames = false;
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
