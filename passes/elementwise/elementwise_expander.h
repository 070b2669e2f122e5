// Lowers elementwise operations on real types to basic arithmetic, exponential, log, sqrt, sine and
// cosine. docs/passes/elementwise.md has the error bounds.

#pragma once

#include <string>
#include <vector>

#include "passes/pass.h"

namespace hlo {

struct ElementwiseExpanderOptions {
  // Spellings of opcodes, or "all". If empty, all but abs, power, remainder and tanh.
  std::vector<std::string> opcodes;
};

// Each opcode that the pass can lower.
std::vector<Opcode> ExpandableElementwiseOpcodes();

PassResult RunElementwiseExpander(Module& module, const PassContext& context = {},
                                  const ElementwiseExpanderOptions& options = {});

}  // namespace hlo
