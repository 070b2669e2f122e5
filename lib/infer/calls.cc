// Shape rules of calls and control flow.

#include <algorithm>

#include "lib/infer/rules.h"
#include "lib/ir/async_chain.h"

namespace hlo::shape_rule {
namespace {

// `arguments` go to the first parameters of `callee`.
absl::Status CompareArguments(Inference& op, const Computation* callee, InstructionSpan arguments) {
  for (int64_t i = 0; i < std::ssize(arguments); ++i) {
    if (Compatible(arguments[i]->shape(), callee->parameter(i)->shape())) continue;
    return op.Reject("passes {} to parameter {} of {}, but that is {}", arguments[i], i, callee,
                     callee->parameter(i));
  }
  return absl::OkStatus();
}

absl::Status CheckArguments(Inference& op, const Computation* callee, InstructionSpan arguments) {
  HLO_RETURN_IF_ERROR(op.RequireParameters(callee, std::ssize(arguments)));
  return CompareArguments(op, callee, arguments);
}

}  // namespace

ShapeOr Call(Inference& op) {
  HLO_RETURN_IF_ERROR(CheckArguments(op, op.callee(), op.operands()));
  return op.callee()->root()->shape();
}

ShapeOr Fusion(Inference& op) {
  // XLA lets a fusion have operands to spare.
  const InstructionSpan passed = op.operands().subspan(0, op.callee()->parameter_count());
  HLO_RETURN_IF_ERROR(CheckArguments(op, op.callee(), passed));
  return op.callee()->root()->shape();
}

ShapeOr While(Inference& op) {
  const Computation* body = op.callee(0);
  const Computation* condition = op.callee(1);
  HLO_RETURN_IF_ERROR(CheckArguments(op, body, op.operands()));
  HLO_RETURN_IF_ERROR(CheckArguments(op, condition, op.operands()));
  HLO_RETURN_IF_ERROR(op.RequirePredicateResult(condition));
  // XLA's verifier does not compare the body's result with its parameter. Only its parser does.
  if (op.written()) return body->root()->shape();
  if (!Compatible(body->root()->shape(), op.shape(0))) {
    return op.Reject("needs {} to return the state {}, but it returns {}", body, op.operand(0),
                     body->root());
  }
  return op.shape(0);
}

ShapeOr Conditional(Inference& op) {
  const int64_t branches = std::ssize(op.callees());
  if (branches == 0) return op.Reject("needs at least one branch, but has none");
  HLO_RETURN_IF_ERROR(op.RequireOperands(1 + branches));
  const bool is_binary = op.type(0) == ElementType::kPred && branches == 2;
  if (!op.shape(0).is_scalar() || (!is_binary && op.type(0) != ElementType::kS32)) {
    return op.Reject("needs s32[] to choose a branch, or pred[] for one of two, but got {}",
                     op.operand(0));
  }
  const Instruction* first = op.callee(0)->root();
  for (int64_t i = 0; i < branches; ++i) {
    const Computation* branch = op.callee(i);
    HLO_RETURN_IF_ERROR(CheckArguments(op, branch, op.operands().subspan(1 + i, 1)));
    if (!Compatible(branch->root()->shape(), first->shape())) {
      return op.Reject("needs branches that return one shape, but they return {} and {}", first,
                       branch->root());
    }
  }
  return first->shape();
}

ShapeOr CustomCall(Inference& op) {
  if (op.Get(attr::kCustomCallTarget) != "GetRngSeed") return AsWritten(op);
  HLO_RETURN_IF_ERROR(op.RequireOperands(0));
  return Shape::Scalar(ElementType::kU64);
}

ShapeOr AsyncStart(Inference& op) {
  // XLA lets a start leave out its last operands.
  const Computation* wrapped = op.callee();
  HLO_RETURN_IF_ERROR(
      op.RequireParameters(wrapped, std::max(op.operand_count(), wrapped->parameter_count())));
  HLO_RETURN_IF_ERROR(CompareArguments(op, wrapped, op.operands()));
  HLO_ASSIGN_OR_RETURN(const Shape arguments, op.Tuple(ShapesOf(wrapped->parameters())));
  const Shape result = wrapped->root()->shape();
  if (!IsAsyncState(op.written())) return StartShape(op, arguments, result);

  // The rest may be bound later.
  const Shape bound = op.written().element(0);
  const bool is_partial = bound.tuple_size() == op.operand_count() && IsPrefixOf(bound, arguments);
  HLO_ASSIGN_OR_RETURN(const Shape given, op.Tuple(ShapesOf(op.operands())));
  const Shape named = op.written().element(1);
  return StartShape(op, is_partial ? given : arguments, IsPrefixOf(named, result) ? named : result);
}

// The verifier compares the state with the wrapped computation, which takes finding the start.
ShapeOr AsyncUpdate(Inference& op) {
  HLO_RETURN_IF_ERROR(op.RequireSomeOperand());
  const Shape before = op.shape(0);
  if (!IsAsyncState(before)) {
    return op.Reject("needs the tuple that its start gives, but got {}", op.operand(0));
  }
  Shapes bound(before.element(0).elements().begin(), before.element(0).elements().end());
  for (const Instruction* argument : op.operands().subspan(1)) bound.push_back(argument->shape());
  HLO_ASSIGN_OR_RETURN(const Shape arguments, op.Tuple(bound));
  const bool names_result =
      IsAsyncState(op.written()) && IsPrefixOf(before.element(1), op.written().element(1));
  return StartShape(op, arguments, (names_result ? op.written() : before).element(1));
}

ShapeOr AsyncDone(Inference& op) {
  HLO_ASSIGN_OR_RETURN(const Shape named, ResultOfStart(op));
  return op.written() && IsPrefixOf(named, op.written()) ? op.written() : named;
}

}  // namespace hlo::shape_rule
