// Dynamic dimensions. Kernels know nothing of them: they are handed the live part of each operand
// as a static array, and their result is padded back to its bounds.

#include <algorithm>
#include <utility>
#include <vector>

#include "lib/eval/arrays.h"
#include "lib/eval/evaluator.h"
#include "lib/eval/kernels.h"
#include "lib/eval/live_sizes.h"

namespace hlo::eval {
namespace {

// `array` with the dimensions that `sizes` makes smaller marked as dynamic.
Literal WithRunTimeSizes(const Literal& array, IntSpan sizes) {
  DynamicMask shrunk = 0;
  for (size_t d = 0; d < sizes.size(); ++d) {
    if (sizes[d] != SizesOf(array)[d]) shrunk |= DynamicMask{1} << d;
  }
  Literal marked = array.WithShape(array.shape().WithDynamicMask(shrunk));
  if (shrunk != 0) marked.set_dynamic_sizes(sizes);
  return marked;
}

bool HasOnlyArrays(const Invocation& call) {
  const auto is_array = [](Shape shape) { return shape.is_array(); };
  const absl::Span<const Shape> results = call.shape.elements();
  return std::all_of(call.operands.begin(), call.operands.end(),
                     [](const Literal& operand) { return operand.shape().is_array(); }) &&
         (call.shape.is_array() ||
          (!results.empty() && std::all_of(results.begin(), results.end(), is_array)));
}

// Whether running on the bounds could put live elements in the wrong place, or lose a size.
bool MovesSizesWithoutRule(const Instruction& instruction) {
  if (!instruction.Is(Opcode::kBitcast)) {
    return instruction.Is(Opcode::kRaggedDot) || instruction.Is(Opcode::kScaledDot);
  }
  const Shape from = instruction.operand(0)->shape();
  return !SameDimensions(from, instruction.shape()) ||
         MajorToMinor(from) != MajorToMinor(instruction.shape());
}

}  // namespace

absl::Status RequireFullSizes(Values arrays) {
  for (const Literal& array : arrays) {
    if (array.dynamic_sizes() == SizesOf(array)) continue;
    return NoValue("it is not implemented for an operand that is smaller than its bounds");
  }
  return absl::OkStatus();
}

Result EvaluateGetDimensionSize(const Invocation& call) {
  return Literal::IntScalar(ElementType::kS32, call.operand(0).dynamic_sizes()[call.dimension()]);
}

Result EvaluateSetDimensionSize(const Invocation& call) {
  const Literal& operand = call.operand(0);
  HLO_RETURN_IF_ERROR(call.Afford({.work = ElementCount(call.shape)}));
  const int64_t d = call.dimension();
  Dimensions sizes(operand.dynamic_sizes().begin(), operand.dynamic_sizes().end());
  sizes[d] = SizesOf(operand)[d];
  if (call.shape.is_dynamic_dimension(d)) {
    sizes[d] = std::clamp<int64_t>(call.operand(1).GetInt(0), 0, sizes[d]);
  }
  return WithRunTimeSizes(operand, sizes);
}

Result EvaluateOnLiveElements(Kernel kernel, const Invocation& call) {
  if (!HasOnlyArrays(call)) return NoValue("it has dynamic dimensions within a tuple");
  if (MovesSizesWithoutRule(call.instruction)) HLO_RETURN_IF_ERROR(RequireFullSizes(call.operands));
  Cost cost = {.work = 4 * kStartupWork, .bytes = 1.0 * ByteSize(call.shape)};
  for (const Literal& operand : call.operands) {
    cost.work += CountOf(operand);
    cost.bytes += ByteSize(operand.shape());
  }
  HLO_RETURN_IF_ERROR(call.Afford(cost));

  const LiveSizes live = FindLiveSizes(call);
  std::vector<Literal> operands;
  for (size_t i = 0; i < call.operands.size(); ++i) {
    const Literal& operand = call.operand(i);
    operands.push_back(Resized(Resized(operand, operand.dynamic_sizes()),
                               live.has_rule ? IntSpan(live.operands[i]) : SizesOf(operand)));
  }
  const auto live_sizes_of = [&](Shape array) -> IntSpan {
    if (SameDimensions(array, call.first_array())) return live.result;
    return live.other_results ? IntSpan(*live.other_results) : array.dimensions();
  };
  const Shape shape = call.shape.MapArrays([&](Shape array) {
    return Shape::Array(array.element_type(),
                        live.has_rule ? live_sizes_of(array) : array.dimensions());
  });
  HLO_ASSIGN_OR_RETURN(const Literal value, ElementCount(shape) == 0
                                                ? Literal::Zeros(shape)
                                                : kernel.evaluate(call.With(operands, shape)));

  std::vector<Literal> results;
  for (const Literal& array : shape.is_tuple() ? value.elements() : Values(&value, 1)) {
    const Shape bounds = shape.is_tuple() ? call.shape.element(results.size()) : call.shape;
    results.push_back(WithRunTimeSizes(Resized(array, bounds.dimensions()), live_sizes_of(bounds)));
  }
  return call.Bundle(std::move(results));
}

}  // namespace hlo::eval
