// The base of passes that replace single instructions by expansions:
//
//   PassResult RunRsqrtExpander(Module& module, const PassContext& context) {
//     return Lower(module, context, {Opcode::kRsqrt},
//                  [](Instruction& rsqrt) { return 1 / Sqrt(rsqrt.operand(0)); });
//   }

#pragma once

#include <functional>
#include <vector>

#include "lib/build/build.h"
#include "lib/rewrite/editor.h"
#include "passes/pass.h"

namespace hlo {

// Replaces each instruction with one of `opcodes` by the value that `lower` gives for it. A null
// value leaves it in place. So does an Unsupported one, and the user is told why, as for an
// operation that is not elementwise and has a run-time size. If the context has a target, what
// that has is left too.
//
// `lower` changes nothing itself, and may be asked twice. What it adds is not visited.
PassResult Lower(Module& module, const PassContext& context, std::vector<Opcode> opcodes,
                 std::function<Value(Instruction&)> lower);

// Lower, with more choices. It owns the walk, the replacement, control edges, the schedule and the
// first error.
struct Expander {
  using Order = Walk::Order;

  // An async wrapper may hold only one operation, so there the expansion goes into a new
  // computation that the wrapper calls.
  PassResult Run(Module& module, const PassContext& context = {}) const;

  // If given, whether to expand an instruction.
  std::function<bool(const Instruction&)> matches = nullptr;
  // In place of `lower`, for a pass that must choose each name and annotation itself: builds the
  // instruction that takes over, of a compatible shape. Null leaves the old one in place.
  std::function<Instruction*(Instruction&, Rewriter&)> expand = nullptr;
  // If given, a match must pass this too.
  std::function<bool(const Instruction&)> filter = nullptr;

  // If given, only instructions with one of these can match, which is faster.
  std::vector<Opcode> opcodes = {};
  // The order within a computation, which decides the new names.
  Order order = Order::kPost;
  // How to replace each match; if not given, with the default options.
  std::function<ReplaceOptions(const Instruction&)> replace_options = nullptr;
  // Wraps each expansion in one loop fusion.
  bool use_fusion = false;
  // Also expands inside fusions.
  bool enter_fusions = false;
  // For an `expand` that follows the `<=` of shapes: leaves what may have a run-time size without
  // one.
  bool reads_marks = false;

  std::function<Value(Instruction&)> lower = nullptr;
};

}  // namespace hlo
