// Collectives, as device 0 sees them when it is the only one.

#include <cstring>
#include <utility>
#include <vector>

#include "lib/eval/arrays.h"
#include "lib/eval/convert.h"
#include "lib/eval/kernels.h"

namespace hlo::eval {
namespace {

absl::Status NeedsOtherDevices() { return NoValue("it needs data from other devices"); }

// The operands in the form of `shape`: the only one, or their tuple.
Result OperandsAs(const Invocation& call, Shape shape) {
  if (!call.operands.empty() && CompatibleIgnoringPrecision(call.operand(0).shape(), shape)) {
    return call.operand(0);
  }
  Result tuple = EvaluateTuple(call);
  if (!CompatibleIgnoringPrecision(tuple->shape(), shape)) return NeedsOtherDevices();
  return tuple;
}

Result Permuted(const Invocation& call, Shape shape) {
  const bool in_place = call.instruction.Has(attr::kPermuteSliceSizes);
  for (const IntList& pair : call.Get(attr::kSourceTargetPairs).lists) {
    if (pair.back() != 0) continue;
    if (pair.front() != 0) return NeedsOtherDevices();
    if (in_place) return NoValue("the form with slice_sizes is not supported");
    return OperandsAs(call, shape);
  }
  if (in_place) return call.operand(1);
  HLO_RETURN_IF_ERROR(call.Afford({.work = ElementCount(shape)}));
  return Literal::Zeros(shape);
}

// With a dynamic root, the last operand names the sender of each of the others.
Result Broadcasted(const Invocation& call) {
  if (!call.Get(attr::kHasDynamicRoot)) return OperandsAs(call, call.shape);
  const Literal& roots = call.operands.back();
  if (!roots.IsAll(0)) return NeedsOtherDevices();
  return OperandsAs(call.With(call.operands.first(call.operands.size() - 1), call.shape),
                    call.shape);
}

Result EvaluateCollectiveStart(const Invocation& call) {
  const bool permutes = call.instruction.Is(Opcode::kCollectivePermuteStart);
  const Shape result = call.shape.element(1);
  HLO_ASSIGN_OR_RETURN(Literal sent, OperandsAs(call, call.shape.element(0)));
  HLO_ASSIGN_OR_RETURN(Literal received,
                       permutes ? Permuted(call, result) : OperandsAs(call, result));
  return StartTuple(call, std::move(sent), std::move(received));
}

}  // namespace

Result EvaluateCollective(const Invocation& call) {
  switch (call.instruction.opcode()) {
    case Opcode::kAllGatherStart:
    case Opcode::kCollectivePermuteStart:
      return EvaluateCollectiveStart(call);
    case Opcode::kCollectivePermute:
      return Permuted(call, call.shape);
    case Opcode::kAllToAll:
      if (call.operands.size() > 1) return NeedsOtherDevices();
      return OperandsAs(call, call.shape);
    case Opcode::kCollectiveBroadcast:
      return Broadcasted(call);
    default:
      return OperandsAs(call, call.shape);
  }
}

// Every slice is sent to the device itself: rows of the input replace rows of the output.
Result EvaluateRaggedAllToAll(const Invocation& call) {
  for (const Literal& operand : call.operands) {
    if (operand.shape().rank() == 0) return NoValue("its operands have no rows");
  }
  Literal output = call.operand(1);
  const Literal& input = call.operand(0);
  if (TypeOf(input) != TypeOf(output) || SizesOf(input).subspan(1) != SizesOf(output).subspan(1)) {
    return NoValue("its input and output have different rows");
  }
  const int64_t row = Product(SizesOf(output).subspan(1));
  for (int64_t i = 0; i < CountOf(call.operand(2)); ++i) {
    const int64_t from = call.operand(2).GetInt(i);
    const int64_t rows = call.operand(3).GetInt(i);
    const int64_t to = call.operand(4).GetInt(i);
    if (from < 0 || to < 0 || rows < 0 || rows > SizesOf(input)[0] - from ||
        rows > SizesOf(output)[0] - to) {
      return NoValue("slice ", i, " is out of bounds");
    }
    HLO_RETURN_IF_ERROR(call.Afford({.work = 1.0 + rows * row}));
    ConvertElements(TypeOf(input), AddressOf(input, from * row), TypeOf(output),
                    MutableAddressOf(output, to * row), rows * row);
  }
  return output;
}

}  // namespace hlo::eval
