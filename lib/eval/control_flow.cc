// The opcodes that run whole computations: calls, branches and loops.

#include <cstring>
#include <utility>
#include <vector>

#include "lib/eval/arrays.h"
#include "lib/eval/interpreter.h"
#include "lib/eval/kernels.h"

namespace hlo::eval {
namespace {

// The slices of an array at each position of one dimension.
class ScanSlices {
 public:
  ScanSlices(Shape array, int64_t dimension)
      : sizes_(array.dimensions().begin(), array.dimensions().end()),
        strides_(RowMajorStrides(sizes_)),
        step_(strides_[dimension]) {
    sizes_.erase(sizes_.begin() + dimension);
    strides_.erase(strides_.begin() + dimension);
  }

  Literal Read(const Literal& array, int64_t position) const {
    return ReadBox(array, sizes_, strides_, position * step_);
  }
  void Write(const Literal& slice, Literal& array, int64_t position) const {
    WriteBox(slice, array, strides_, position * step_);
  }

 private:
  Dimensions sizes_;
  Dimensions strides_;
  int64_t step_;
};

}  // namespace

Result EvaluateCall(const Invocation& call) {
  return call.interpreter.Run(*call.instruction.callee(), call.operands);
}

Result EvaluateAsyncStart(const Invocation& call) {
  HLO_ASSIGN_OR_RETURN(Literal result, EvaluateCall(call));
  return StartTuple(call, *EvaluateTuple(call), std::move(result));
}

Result EvaluateConditional(const Invocation& call) {
  const Literal& selector = call.operand(0);
  const auto last = static_cast<int64_t>(call.instruction.callees().size()) - 1;
  int64_t branch = selector.GetInt(0);
  if (TypeOf(selector) == ElementType::kPred) branch = 1 - branch;
  if (branch < 0 || branch > last) branch = last;
  return call.interpreter.Run(*call.instruction.callee(branch),
                              call.operands.subspan(branch + 1, 1));
}

Result EvaluateWhile(const Invocation& call) {
  Literal state = call.operand(0);
  if (!Compatible(state.shape(), call.shape)) {
    return Error("its body returns another shape than it takes");
  }
  while (true) {
    HLO_ASSIGN_OR_RETURN(const Literal proceed,
                         call.interpreter.Run(*call.instruction.while_condition(), {&state, 1}));
    if (proceed.GetInt(0) == 0) return state;
    HLO_ASSIGN_OR_RETURN(state, call.interpreter.Run(*call.instruction.while_body(), {&state, 1}));
  }
}

Result EvaluateScan(const Invocation& call) {
  const int64_t dimension = call.dimension();
  const auto shapes = call.shape.is_tuple() ? call.shape.elements() : absl::Span(&call.shape, 1);
  const size_t inputs = call.operands.size() - call.Get(attr::kNumCarries);
  const size_t outputs = shapes.size() - call.Get(attr::kNumCarries);
  const int64_t length = (inputs > 0 ? call.operand(0).shape() : shapes[0]).dimension(dimension);
  double elements = ElementCount(call.shape);
  for (const Literal& input : call.operands.first(inputs)) elements += CountOf(input);
  HLO_RETURN_IF_ERROR(call.Afford({.work = elements + length * kStartupWork}));

  std::vector<Literal> results;
  for (const Shape shape : shapes.first(outputs)) results.push_back(Literal::Zeros(shape));
  std::vector<Literal> arguments(call.operands.begin(), call.operands.end());
  for (int64_t step = 0; step < length; ++step) {
    const int64_t position = call.Get(attr::kIsReverse) ? length - 1 - step : step;
    for (size_t i = 0; i < inputs; ++i) {
      arguments[i] = ScanSlices(call.operand(i).shape(), dimension).Read(call.operand(i), position);
    }
    HLO_ASSIGN_OR_RETURN(const Literal value,
                         call.interpreter.Run(*call.instruction.callee(), arguments));
    const Values parts = value.shape().is_tuple() ? value.elements() : Values(&value, 1);
    for (size_t i = 0; i < outputs; ++i) {
      ScanSlices(shapes[i], dimension).Write(parts[i], results[i], position);
    }
    for (size_t i = outputs; i < parts.size(); ++i) arguments[inputs + i - outputs] = parts[i];
  }
  for (size_t i = inputs; i < arguments.size(); ++i) results.push_back(std::move(arguments[i]));
  return call.Bundle(std::move(results));
}

}  // namespace hlo::eval
