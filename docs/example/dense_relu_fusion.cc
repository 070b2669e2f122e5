#include "passes/expand/expander.h"
#include "tutorial.h"

namespace m = hlo::match;
using hlo::Value;

// max(x . w + bias, 0), in either order of the operands.
static Value FuseDenseRelu(hlo::Instruction& root) {
  hlo::Capture dot;
  hlo::Capture bias;
  const auto product = m::OneUse(m::Both(dot, m::Dot()));
  const auto sum = m::OneUse(m::Add(product, m::Both(bias, m::Broadcast())));
  if (!Matches(root, m::Maximum(sum, m::Splat(0)))) return {};
  return hlo::Fuse(hlo::FusionKind::kOutput, [&] { return Max(Repeat(*dot) + Repeat(*bias), 0); });
}

hlo::PassResult RunDenseReluFusion(hlo::Module& module, const hlo::PassContext& context) {
  return hlo::Lower(module, context, {hlo::Opcode::kMaximum}, FuseDenseRelu);
}
