// reduce and map. A reducer that is one plain operation gets a loop of its own.

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "lib/eval/accumulators.h"
#include "lib/eval/arrays.h"
#include "lib/eval/convert.h"
#include "lib/eval/interpreter.h"
#include "lib/eval/kernels.h"
#include "lib/eval/loops.h"

namespace hlo::eval {
namespace {

// XLA sums floats in runs of this length.
constexpr int64_t kFoldRun = 512;

// Folds `count` elements into `*total`. Both have the type of the PlainFold.
using RunFold = void (*)(const void* run, int64_t count, void* total);

// A reduction that may be done in a wide type and narrowed once.
struct PlainFold {
  ElementType type;
  RunFold fold;
};

template <typename T, auto kCombine>
void FoldRun(const void* run, int64_t count, void* total) {
  T value = *static_cast<T*>(total);
  for (int64_t i = 0; i < count; ++i) value = kCombine(value, static_cast<const T*>(run)[i]);
  *static_cast<T*>(total) = value;
}

void SumFloatRun(const void* run, int64_t count, void* total) {
  double sum = 0;
  FoldRun<double, std::plus<>{}>(run, count, &sum);
  *static_cast<double*>(total) += sum;
}

template <typename T>
RunFold ExtremumFold(Opcode opcode) {
  if (opcode == Opcode::kMaximum) return FoldRun<T, Maximum<T>>;
  if (opcode == Opcode::kMinimum) return FoldRun<T, Minimum<T>>;
  return nullptr;
}

RunFold IntegerFold(Opcode opcode, ElementType type) {
  switch (opcode) {
    case Opcode::kAdd:
      return FoldRun<uint64_t, std::plus<>{}>;
    case Opcode::kMultiply:
      return FoldRun<uint64_t, std::multiplies<>{}>;
    case Opcode::kAnd:
      return FoldRun<uint64_t, std::bit_and<>{}>;
    case Opcode::kOr:
      return FoldRun<uint64_t, std::bit_or<>{}>;
    case Opcode::kXor:
      return FoldRun<uint64_t, std::bit_xor<>{}>;
    default:
      return IsSigned(type) ? ExtremumFold<int64_t>(opcode) : ExtremumFold<uint64_t>(opcode);
  }
}

std::optional<PlainFold> RecognisePlainFold(const Computation& reducer) {
  const Instruction& root = *reducer.root();
  if (reducer.parameter_count() != 2 || root.operand_count() != 2 || root.is_opaque()) return {};
  const bool in_order = root.operands() == reducer.parameters();
  const bool swapped =
      root.operand(0) == reducer.parameter(1) && root.operand(1) == reducer.parameter(0);
  if (!in_order && !swapped) return {};
  const ElementType type = root.element_type();
  PlainFold plain = {ComputeType(type), nullptr};
  if (IsInteger(plain.type)) {
    plain.fold = IntegerFold(root.opcode(), type);
  } else if (IsFloat(type) && root.Is(Opcode::kAdd)) {
    plain = {ElementType::kF64, SumFloatRun};
  } else if (IsFloat(type) && in_order) {  // The order decides between equal zeros.
    plain = {ElementType::kF64, ExtremumFold<double>(root.opcode())};
  }
  return plain.fold != nullptr ? std::optional(plain) : std::nullopt;
}

// Each result element comes from one row of `rows`.
Literal FoldRows(PlainFold plain, const Literal& rows, const Literal& init, Shape shape) {
  Literal result = Literal::Zeros(shape);
  const int64_t length = CountOf(rows) / CountOf(result);
  alignas(8) std::byte run[kFoldRun * 8];
  alignas(8) std::byte total[8];
  for (int64_t row = 0; row < CountOf(result); ++row) {
    ConvertElements(TypeOf(init), AddressOf(init), plain.type, total, 1);
    for (int64_t start = 0; start < length; start += kFoldRun) {
      const int64_t count = std::min(kFoldRun, length - start);
      ConvertElements(TypeOf(rows), AddressOf(rows, row * length + start), plain.type, run, count);
      plain.fold(run, count, total);
    }
    ConvertElements(plain.type, total, TypeOf(result), MutableAddressOf(result, row), 1);
  }
  return result;
}

// In the order in which their elements are folded: that of the first input's layout.
Dimensions ReducedDimensions(const Instruction& reduce) {
  const IntList& reduced = reduce.Get(attr::kDimensions);
  Dimensions order;
  for (const int64_t d : MajorToMinor(reduce.operand(0)->shape())) {
    if (std::find(reduced.begin(), reduced.end(), d) != reduced.end()) order.push_back(d);
  }
  return order;
}

// All result elements advance together, by one input element each.
Result ReduceWithFunction(const Invocation& call, IntSpan order) {
  const size_t count = call.operands.size() / 2;
  const Values operands = call.operands.first(count);
  const int64_t elements = CountOf(operands[0]);
  const int64_t outputs = call.first_array().element_count();
  const int64_t rounds = elements / outputs;
  ScalarFunction& reducer = call.interpreter.AsScalarFunction(*call.instruction.callee());
  HLO_RETURN_IF_ERROR(call.Afford({.work = reducer.Work(elements, 2.0 * rounds) + elements,
                                   .bytes = ArgumentBytes(operands, reducer, count)}));
  std::vector<Literal> inputs = AsArguments(operands, reducer, count);
  for (Literal& input : inputs) input = Transposed(input, order);
  Accumulators totals = Accumulators::FromScalars(reducer, call.operands.subspan(count),
                                                  call.first_array().dimensions());
  for (int64_t start = 0; start < elements; start += outputs) {
    HLO_RETURN_IF_ERROR(totals.FoldAll(AddressesOf(inputs, start)));
  }
  return call.Bundle(std::move(totals).Take());
}

}  // namespace

Result EvaluateReduce(const Invocation& call) {
  const Literal& input = call.operand(0);
  const Dimensions reduced = ReducedDimensions(call.instruction);
  const Dimensions kept = OtherDimensions(input.shape().rank(), reduced);
  const std::optional<PlainFold> plain = RecognisePlainFold(*call.instruction.callee());
  if (!plain) return ReduceWithFunction(call, Concatenated(reduced, kept));
  HLO_RETURN_IF_ERROR(call.Afford({.work = CountOf(input) + 16 * ElementCount(call.shape),
                                   .bytes = BytesAs(input, TypeOf(input))}));
  return FoldRows(*plain, Transposed(input, Concatenated(kept, reduced)), call.operand(1),
                  call.shape);
}

Result EvaluateMap(const Invocation& call) {
  const Computation& computation = *call.instruction.callee();
  ScalarFunction& function = call.interpreter.AsScalarFunction(computation);
  const int64_t count = call.shape.element_count();
  HLO_RETURN_IF_ERROR(call.Afford(
      {.work = function.Work(count, 1), .bytes = ArgumentBytes(call.operands, function)}));
  std::vector<Literal> inputs = AsArguments(call.operands, function);
  for (Literal& input : inputs) {
    if (CountOf(input) != count) input = Filled(input, call.shape.dimensions());
  }
  Literal result = Literal::Zeros(call.shape.WithElementType(computation.root()->element_type()));
  HLO_RETURN_IF_ERROR(function.Call(AddressesOf(inputs, 0), {MutableAddressOf(result)}, count));
  return result;
}

}  // namespace hlo::eval
