// Lowers logistic(x) to 1 / (1 + e^-x) or to 0.5 + 0.5 tanh(0.5 x), for targets that lack it.

#include "passes/expand/logistic_expander.h"

#include <string_view>

#include "lib/types/float_format.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// As in XLA, the constant takes its metadata and sharding from `x`, and not from the logistic.
Instruction* ConstantLike(const Instruction& x, double value, Rewriter& b) {
  Instruction* scalar = b.Derive(b.Scalar(x.element_type(), value), x);
  if (!x.shape().is_scalar()) return b.Derive(b.Broadcast(scalar, x.shape().Static(), {}), x);
  scalar->set_shape(x.shape());
  return scalar;
}

Instruction* LogisticByExp(Instruction* x, Rewriter& b) {
  const Shape shape = x->shape();
  Instruction* one = ConstantLike(*x, 1, b);
  Instruction* decay = b.Add({Opcode::kExp, shape, {b.Add({Opcode::kNegate, shape, {x}})}});
  return b.Add({Opcode::kDivide, shape, {one, b.Add({Opcode::kAdd, shape, {one, decay}})}});
}

Instruction* LogisticByTanh(Instruction* x, Rewriter& b) {
  const Shape shape = x->shape();
  Instruction* half = ConstantLike(*x, 0.5, b);
  Instruction* tanh = b.Add({Opcode::kTanh, shape, {b.Add({Opcode::kMultiply, shape, {half, x}})}});
  return b.Add({Opcode::kAdd, shape, {half, b.Add({Opcode::kMultiply, shape, {half, tanh}})}});
}

// In such a type, an e^-x that is too large is NaN, or the largest number.
bool LacksInfinity(ElementType type) {
  return IsFloat(type) && FormatOf(type).specials != FloatFormat::Specials::kIeee;
}

}  // namespace

SpellingList Spellings(LogisticExpansion) {
  static constexpr std::string_view kSpellings[] = {"exp", "tanh"};
  return kSpellings;
}

PassResult RunLogisticExpander(Module& module, const PassContext& context,
                               const LogisticExpanderOptions& options) {
  const auto form = options.expansion == LogisticExpansion::kExp ? LogisticByExp : LogisticByTanh;
  const auto expand = [form](Instruction& logistic, Rewriter& b) {
    Instruction* x = logistic.operand(0);
    if (LacksInfinity(x->element_type())) x = b.Convert(x, ElementType::kF32);
    return b.Convert(form(x, b), logistic.element_type());
  };
  return Expander{.expand = expand, .opcodes = {Opcode::kLogistic}}.Run(module, context);
}

PassInfo DescribeLogisticExpander() {
  PassInfo info = DescribePass<LogisticExpanderOptions>(
      "logistic-expander", "Lowers logistic to simpler operations.", RunLogisticExpander,
      {{"expansion", &LogisticExpanderOptions::expansion,
        "exp gives 1/(1+exp(-x)), and tanh gives 0.5+0.5*tanh(0.5*x)."}});
  info.short_name = "logistic";
  return info;
}

}  // namespace hlo
