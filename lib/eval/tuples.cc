// The opcodes that only name, bundle or pass on values.

#include <utility>
#include <vector>

#include "lib/eval/kernels.h"

namespace hlo::eval {

Result EvaluateConstant(const Invocation& call) {
  const Literal& literal = call.instruction.literal();
  if (!literal.is_known()) return NoValue("its elements are elided");
  return literal;
}

Result EvaluateIdentity(const Invocation& call) { return call.operand(0); }

Result EvaluateZero(const Invocation& call) { return Literal::Zeros(call.shape); }

Result EvaluateTuple(const Invocation& call) {
  return Literal::Tuple({call.operands.begin(), call.operands.end()});
}

Result EvaluateGetTupleElement(const Invocation& call) {
  return call.operand(0).elements()[call.Get(attr::kIndex)];
}

Result StartTuple(const Invocation& call, Literal first, Literal second) {
  std::vector<Literal> members = {std::move(first), std::move(second)};
  if (call.shape.tuple_size() > 2) {
    const Shape context = Shape::Tuple(call.shape.elements().subspan(2));
    HLO_RETURN_IF_ERROR(call.With({}, context).Afford({.work = ElementCount(context)}));
    for (const Shape shape : context.elements()) members.push_back(Literal::Zeros(shape));
  }
  return Literal::Tuple(std::move(members));
}

Result EvaluateCopyStart(const Invocation& call) {
  return StartTuple(call, call.operand(0), call.operand(0));
}

// The start has done the work.
Result EvaluateDone(const Invocation& call) {
  return call.operand(0).elements()[call.instruction.Is(Opcode::kCopyDone) ? 0 : 1];
}

}  // namespace hlo::eval
