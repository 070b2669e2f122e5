// The base of passes that replace single instructions by expansions:
//
//   Expander expander{
//       .matches = [](const Instruction& i) { return i.Is(Opcode::kNegate); },
//       .expand = [](Instruction& negate, Rewriter& b) {
//         return b.Binary(Opcode::kSubtract, b.Splat(negate.shape(), 0), negate.operand(0));
//       }};
//   return expander.Run(module, context);

#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "lib/rewrite/rewriter.h"
#include "passes/pass.h"

namespace hlo {

// Owns the walk, the replacement, control edges, the schedule and the first builder error. It goes
// through the computations that are not fused, callees first, and does not visit what it adds.
struct Expander {
  enum class Order : uint8_t { kPost, kWalk, kCreation };  // See walk.h.

  // An async wrapper may hold only one operation, so there the expansion goes into a new
  // computation that the wrapper calls.
  PassResult Run(Module& module, const PassContext& context = {}) const;

  // Whether to expand an instruction. It is asked about all of them, so keep it cheap.
  std::function<bool(const Instruction&)> matches;
  // Builds the value that takes over, of a compatible shape. Null leaves the instruction in place.
  std::function<Instruction*(Instruction&, Rewriter&)> expand;
  // If given, a match must pass this too.
  std::function<bool(const Instruction&)> filter = nullptr;

  // If given, only computations that have one of these are searched, which is faster.
  std::vector<Opcode> opcodes = {};
  // The order within a computation, which decides the new names.
  Order order = Order::kPost;
  // How to replace each match; if not given, with the default options.
  std::function<ReplaceOptions(const Instruction&)> replace_options = nullptr;
  // Wraps each expansion in one loop fusion.
  bool use_fusion = false;
};

}  // namespace hlo
