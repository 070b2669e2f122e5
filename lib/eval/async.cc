// Asynchronous calls. The wrapped computation runs at the first member of the chain that has all of
// its arguments and a place for its result.

#include <vector>

#include "lib/eval/kernels.h"
#include "lib/ir/async_chain.h"

namespace hlo::eval {
namespace {

absl::StatusOr<const Computation*> WrappedBy(const Instruction& member) {
  const Instruction* start = member.AsyncStart();
  if (start == nullptr) return NoValue("its start is not in sight");
  return start->callee();
}

// The state of a start or an update that has the `arguments` so far.
Result BindArguments(const Invocation& call, const Computation& wrapped, Values arguments) {
  const Shape result = call.shape.element(1);
  if (BindsEverything(call.shape, wrapped)) {
    if (call.progress.runs == 0) return call.progress.AskFor(wrapped, arguments);
  } else {
    HLO_RETURN_IF_ERROR(call.Afford({.work = ElementCount(result)}));
  }
  return StartTuple(call, Literal::Tuple({arguments.begin(), arguments.end()}),
                    call.progress.runs > 0 ? call.progress.returned : Literal::Zeros(result));
}

}  // namespace

Result EvaluateAsyncStart(const Invocation& call) {
  if (call.instruction.operand_count() < call.shape.element(0).tuple_size()) {
    return Error("it has fewer operands than its computation has parameters");
  }
  return BindArguments(call, *call.instruction.callee(), call.operands);
}

Result EvaluateAsyncUpdate(const Invocation& call) {
  const Values before = call.operand(0).elements();
  if (call.operands.size() == 1 && Compatible(before[1].shape(), call.shape.element(1))) {
    return StartTuple(call, before[0], before[1]);
  }
  HLO_ASSIGN_OR_RETURN(const Computation* wrapped, WrappedBy(call.instruction));
  std::vector<Literal>& arguments = call.progress.state;
  arguments.assign(before[0].elements().begin(), before[0].elements().end());
  arguments.insert(arguments.end(), call.operands.begin() + 1, call.operands.end());
  return BindArguments(call, *wrapped, arguments);
}

Result EvaluateAsyncDone(const Invocation& call) {
  if (call.progress.runs > 0) return call.progress.returned;
  const Values state = call.operand(0).elements();
  if (Compatible(state[1].shape(), call.shape)) return state[1];
  HLO_ASSIGN_OR_RETURN(const Computation* wrapped, WrappedBy(call.instruction));
  return call.progress.AskFor(*wrapped, state[0].elements());
}

}  // namespace hlo::eval
