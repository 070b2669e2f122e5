// Elementwise opcodes: widen a block of each operand, run the loop, and narrow its results.

#include "lib/eval/elementwise.h"

#include <algorithm>
#include <cstring>

#include "lib/eval/arrays.h"
#include "lib/eval/convert.h"
#include "lib/eval/kernels.h"

namespace hlo::eval {
namespace {

constexpr int64_t kElementwiseBlock = 256;

template <int kWidth>
void SelectLoop(LoopOptions /*options*/, const void* const* operands, void* result, int64_t count) {
  const auto* predicate = static_cast<const uint8_t*>(operands[0]);
  for (int64_t i = 0; i < count; ++i) {
    const auto* chosen = static_cast<const std::byte*>(operands[predicate[i] != 0 ? 1 : 2]);
    std::memcpy(static_cast<std::byte*>(result) + i * kWidth, chosen + i * kWidth, kWidth);
  }
}

Loop SelectLoopFor(ElementType type) {
  switch (ByteWidth(type)) {
    case 1:
      return SelectLoop<1>;
    case 2:
      return SelectLoop<2>;
    case 4:
      return SelectLoop<4>;
    case 8:
      return SelectLoop<8>;
    default:
      return SelectLoop<16>;
  }
}

uint8_t OrderingsOf(Direction direction) {
  switch (direction) {
    case Direction::kEq:
      return kEqual;
    case Direction::kNe:
      return kLess | kGreater | kUnordered;
    case Direction::kGe:
      return kGreater | kEqual;
    case Direction::kGt:
      return kGreater;
    case Direction::kLe:
      return kLess | kEqual;
    case Direction::kLt:
      break;
  }
  return kLess;
}

LoopOptions LoopOptionsOf(const Instruction& instruction) {
  LoopOptions options = {.bits = BitWidth(instruction.operand(0)->element_type())};
  if (instruction.Is(Opcode::kCompare)) {
    options.true_for = OrderingsOf(instruction.Get(attr::kDirection));
  } else if (instruction.Is(Opcode::kReducePrecision)) {
    options.exponent_bits = std::clamp<int64_t>(instruction.Get(attr::kExponentBits), 1, 64);
    options.mantissa_bits = std::clamp<int64_t>(instruction.Get(attr::kMantissaBits), 0, 64);
  }
  return options;
}

// Where float types mix, the widest of the operands and the result decides.
ElementType SharedComputeType(const Instruction& instruction) {
  const ElementType type = ComputeType(instruction.operand(0)->element_type());
  if (type != ElementType::kF32) return type;
  for (const Instruction* operand : instruction.operands()) {
    if (operand->element_type() == ElementType::kF64) return ElementType::kF64;
  }
  return instruction.element_type() == ElementType::kF64 ? ElementType::kF64 : type;
}

ElementType LoopResultType(Opcode opcode, ElementType type) {
  switch (opcode) {
    case Opcode::kCompare:
    case Opcode::kIsFinite:
      return ElementType::kPred;
    case Opcode::kAbs:
    case Opcode::kReal:
    case Opcode::kImag:
      return ComponentType(type);
    case Opcode::kComplex:
      return type == ElementType::kF32 ? ElementType::kC64 : ElementType::kC128;
    default:
      return type;
  }
}

Loop ArithmeticLoop(const Instruction& instruction, ElementType type) {
  const Opcode opcode = instruction.opcode();
  if (IsInteger(type)) return IntegerLoop(opcode, type);
  if (opcode == Opcode::kCompare) {
    const Direction direction = instruction.Get(attr::kDirection);
    if (IsComplex(type)) {
      if (direction != Direction::kEq && direction != Direction::kNe) return nullptr;
    } else if (instruction.Get(attr::kComparisonType) == ComparisonType::kTotalOrder) {
      return TotalOrderLoop(type);
    }
  }
  return IsComplex(type) ? ComplexLoop(opcode, type) : FloatLoop(opcode, type);
}

// The steps that the loop takes for one element.
double LoopWork(Opcode opcode, ElementType type) {
  if (opcode == Opcode::kRemainder && IsFloat(type)) return 64;
  const bool is_slow = TakesAttribute(opcode, AttributeId::kResultAccuracy) ||
                       opcode == Opcode::kPower || opcode == Opcode::kAtan2 ||
                       opcode == Opcode::kRemainder;
  if (IsComplex(type)) return is_slow ? 128 : 4;
  return is_slow ? 8 : 1;
}

}  // namespace

std::optional<ElementwiseOp> ElementwiseOp::For(const Instruction& instruction) {
  if (instruction.Is(Opcode::kConvert) || instruction.Is(Opcode::kCopy)) {
    return Conversion(instruction.operand(0)->element_type(), instruction.element_type());
  }
  ElementwiseOp op;
  op.operand_count_ = static_cast<int>(instruction.operand_count());
  op.options_ = LoopOptionsOf(instruction);
  op.ChooseLoop(instruction);
  if (op.loop_ == nullptr) return std::nullopt;
  op.EstimateWork(instruction.opcode());
  return op;
}

ElementwiseOp ElementwiseOp::Conversion(ElementType from, ElementType to) {
  ElementwiseOp op;
  op.operands_[0] = {from, ComputeType(from)};
  op.result_ = {to, ComputeType(to)};
  op.EstimateWork(Opcode::kConvert);
  return op;
}

void ElementwiseOp::ChooseLoop(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode();
  ElementType type = SharedComputeType(instruction);
  if (opcode == Opcode::kSelect) type = instruction.element_type();
  if (opcode == Opcode::kStochasticConvert) type = ElementType::kF64;
  for (int i = 0; i < operand_count_; ++i) {
    operands_[i] = {instruction.operand(i)->element_type(), type};
  }
  result_ = {instruction.element_type(), LoopResultType(opcode, type)};
  if (opcode == Opcode::kSelect) {
    operands_[0].computed = ElementType::kPred;
    loop_ = SelectLoopFor(type);
  } else if (opcode == Opcode::kStochasticConvert) {
    operands_[1].computed = ElementType::kU64;
    loop_ = StochasticRoundingLoop();
  } else {
    loop_ = ArithmeticLoop(instruction, type);
  }
}

void ElementwiseOp::EstimateWork(Opcode opcode) {
  work_per_element_ = LoopWork(opcode, operands_[0].stored);
  for (const Port& port : {operands_[0], result_}) {
    if (port.converts()) work_per_element_ += IsFloat(port.stored) ? 4 : 0.5;
  }
}

void ElementwiseOp::Apply(const Operands& operands, std::byte* result, int64_t count) const {
  if (loop_ == nullptr) {
    return ConvertElements(operands_[0].stored, operands[0], result_.stored, result, count);
  }
  for (int64_t start = 0; start < count; start += kElementwiseBlock) {
    ApplyToBlock(operands, start, result + start * ByteWidth(result_.stored),
                 std::min(kElementwiseBlock, count - start));
  }
}

void ElementwiseOp::ApplyToBlock(const Operands& operands, int64_t start, std::byte* result,
                                 int64_t count) const {
  alignas(16) std::byte blocks[kMaxOperands + 1][kElementwiseBlock * 16];
  std::array<const void*, kMaxOperands> inputs = {};
  for (int i = 0; i < operand_count_; ++i) {
    const Port port = operands_[i];
    inputs[i] = operands[i] + start * ByteWidth(port.stored);
    if (!port.converts()) continue;
    ConvertElements(port.stored, inputs[i], port.computed, blocks[i], count);
    inputs[i] = blocks[i];
  }
  if (!result_.converts()) return loop_(options_, inputs.data(), result, count);
  loop_(options_, inputs.data(), blocks[kMaxOperands], count);
  ConvertElements(result_.computed, blocks[kMaxOperands], result_.stored, result, count);
}

Result EvaluateElementwise(const Invocation& call) {
  const std::optional<ElementwiseOp> op = ElementwiseOp::For(call.instruction);
  if (!op) return NoValue("it is not defined for ", TypeOf(call.operand(0)));
  const int64_t count = call.shape.element_count();
  std::array<Literal, ElementwiseOp::kMaxOperands> spread;
  ElementwiseOp::Operands operands = {};
  Cost cost = {.work = (op->work_per_element() - 1) * count};
  for (size_t i = 0; i < call.operands.size(); ++i) {
    const Literal& operand = call.operand(i);
    // The predicate of a select and the bounds of a clamp may be scalars.
    const bool is_spread = CountOf(operand) != count;
    if (is_spread) {
      cost.bytes += static_cast<double>(count) * WidthOf(operand);
      HLO_RETURN_IF_ERROR(call.Afford({.bytes = cost.bytes}));
      spread[i] = Filled(operand, call.shape.dimensions());
    }
    operands[i] = AddressOf(is_spread ? spread[i] : operand);
  }
  HLO_RETURN_IF_ERROR(call.Afford(cost));
  Literal result = Literal::Zeros(call.shape);
  op->Apply(operands, MutableAddressOf(result), count);
  return result;
}

}  // namespace hlo::eval
