// `dce`: removes dead instructions, unread outputs of fusions, and uncalled computations.

#pragma once

#include "passes/pass.h"

namespace hlo {

class Editor;

struct DceOptions {
  // Also remove dead collectives whose side effect comes only from their channel or opcode, and
  // dead loops that have no other side effect.
  bool remove_cross_partition_collective_ops = false;
  // Also remove unused parameters from computations that only calls and async starts use.
  bool use_call_analysis = false;
};

PassResult RunDce(Module& module, const PassContext& context = {}, const DceOptions& options = {});

// The same as the last step of another pass.
void EliminateDeadCode(Editor& editor, const DceOptions& options = {});

}  // namespace hlo
