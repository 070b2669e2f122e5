// reduce-window and select-and-scatter. All windows advance together, one tap at a time.

#include <utility>
#include <vector>

#include "lib/eval/accumulators.h"
#include "lib/eval/arrays.h"
#include "lib/eval/convert.h"
#include "lib/eval/evaluator.h"
#include "lib/eval/interpreter.h"
#include "lib/eval/kernels.h"
#include "lib/eval/window.h"

namespace hlo::eval {
namespace {

constexpr int64_t kNothingSelected = -1;

// For each source element, the position in the operand that its window selects.
absl::StatusOr<std::vector<int64_t>> SelectInWindows(const Invocation& call,
                                                     ScalarFunction& select) {
  const std::vector<Literal> sides = AsArguments({call.operand(0), call.operand(0)}, select);
  std::vector<int64_t> selected(CountOf(call.operand(1)), kNothingSelected);
  const auto consider = [&](const Tap& tap) -> absl::Status {
    const std::vector<int64_t> candidates = tap.inputs.Offsets();
    const std::vector<int64_t> windows = tap.outputs.Offsets();
    for (size_t i = 0; i < windows.size(); ++i) {
      int64_t& choice = selected[windows[i]];
      std::byte keep{0};
      if (choice != kNothingSelected) {
        HLO_RETURN_IF_ERROR(select.Call(
            {AddressOf(sides[0], choice), AddressOf(sides[1], candidates[i])}, {&keep}, 1));
      }
      if (keep == std::byte{0}) choice = candidates[i];
    }
    return absl::OkStatus();
  };
  HLO_RETURN_IF_ERROR(ForEachTap(call.Get(attr::kWindow), SizesOf(call.operand(0)),
                                 SizesOf(call.operand(1)), consider));
  return selected;
}

}  // namespace

Result EvaluateReduceWindow(const Invocation& call) {
  const size_t count = call.operands.size() / 2;
  const Values operands = call.operands.first(count);
  const Shape shape = call.first_array();
  const Window& window = call.Get(attr::kWindow);
  ScalarFunction& reducer = call.interpreter.AsScalarFunction(*call.instruction.callee());
  const double taps = TapCount(window);
  const double elements = taps * shape.element_count();
  HLO_RETURN_IF_ERROR(
      call.Afford({.work = reducer.Work(elements, taps) + (elements + taps * kStartupWork) * count,
                   .bytes = ArgumentBytes(operands, reducer, count) + 2.0 * ByteSize(call.shape)}));

  const std::vector<Literal> inputs = AsArguments(operands, reducer, count);
  Accumulators totals =
      Accumulators::FromScalars(reducer, call.operands.subspan(count), shape.dimensions());
  std::vector<std::vector<std::byte>> buffers(count);
  const auto fold = [&](const Tap& tap) {
    Addresses met;
    for (size_t i = 0; i < count; ++i) {
      met.push_back(tap.inputs.Read(AddressOf(inputs[i]), WidthOf(inputs[i]), buffers[i]));
    }
    return totals.Fold(tap.outputs, 0, met);
  };
  HLO_RETURN_IF_ERROR(ForEachTap(window, SizesOf(inputs[0]), shape.dimensions(), fold));
  return call.Bundle(std::move(totals).Take());
}

Result EvaluateSelectAndScatter(const Invocation& call) {
  ScalarFunction& select = call.interpreter.AsScalarFunction(*call.instruction.callee(0));
  ScalarFunction& scatter = call.interpreter.AsScalarFunction(*call.instruction.callee(1));
  const auto sources = static_cast<double>(CountOf(call.operand(1)));
  const double taps = TapCount(call.Get(attr::kWindow));
  HLO_RETURN_IF_ERROR(call.Afford({.work = select.Work(taps * sources, taps * sources) +
                                           scatter.Work(sources, sources) + taps * kStartupWork,
                                   .bytes = 4 * sizeof(int64_t) * sources}));
  HLO_ASSIGN_OR_RETURN(const std::vector<int64_t> selected, SelectInWindows(call, select));

  // The source is the first argument, whose type the function also returns.
  const Literal source = ConvertTo(call.operand(1), scatter.parameter_type(0));
  Literal result =
      Filled(ConvertTo(call.operand(2), scatter.parameter_type(1)), call.shape.dimensions());
  Literal sum = Literal::Zeros(Shape::Scalar(TypeOf(source)));
  for (size_t i = 0; i < selected.size(); ++i) {
    if (selected[i] == kNothingSelected) continue;
    std::byte* target = MutableAddressOf(result, selected[i]);
    HLO_RETURN_IF_ERROR(scatter.Call({AddressOf(source, i), target}, {MutableAddressOf(sum)}, 1));
    ConvertElements(TypeOf(sum), AddressOf(sum), TypeOf(result), target, 1);
  }
  return result;
}

}  // namespace hlo::eval
