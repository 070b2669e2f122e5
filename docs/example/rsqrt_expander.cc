#include "rsqrt_expander.h"

#include "passes/expand/expander.h"

namespace {

using hlo::Instruction;
using hlo::Opcode;

bool IsRsqrt(const Instruction& instruction) { return instruction.Is(Opcode::kRsqrt); }

Instruction* ExpandRsqrt(Instruction& rsqrt, hlo::Rewriter& b) {
  Instruction* one = b.Splat(rsqrt.shape(), 1);
  return b.Binary(Opcode::kDivide, one, b.Unary(Opcode::kSqrt, rsqrt.operand(0)));
}

}  // namespace

hlo::PassResult RunRsqrtExpander(hlo::Module& module, const hlo::PassContext& context) {
  return hlo::Expander{.matches = IsRsqrt, .expand = ExpandRsqrt}.Run(module, context);
}
