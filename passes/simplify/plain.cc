#include "passes/simplify/plain.h"

#include <algorithm>
#include <bit>

#include "lib/analysis/conventions.h"

namespace hlo {
namespace {

[[gnu::always_inline]] inline bool IsPlainShape(const Shape& shape, const Instruction& holder) {
  if (shape.element_count() > kMaxPlainElements || shape.holds_buffer()) return false;
  if (shape.is_plain()) return true;
  if (shape.is_dynamic()) return false;
  if (!shape.is_array()) return true;
  return !shape.layout().has_fields() && !holder.module().config().is_scheduled;
}

bool MayChangePrecision(Opcode opcode) {
  return opcode == Opcode::kConvert || opcode == Opcode::kBitcastConvert ||
         opcode == Opcode::kBitcast || opcode == Opcode::kDot || opcode == Opcode::kConvolution ||
         opcode == Opcode::kTuple;
}

bool MixesPrecision(const Instruction& instruction) {
  if (MayChangePrecision(instruction.opcode())) return false;
  ElementType seen = instruction.element_type();
  for (const Instruction* operand : instruction.operands()) {
    const ElementType type = operand->element_type();
    if (ClassOf(type) != TypeClass::kFloat) continue;
    if (IsFloat(seen) && type != seen) return true;
    seen = type;
  }
  return false;
}

// XLA accepts a broadcast that names a dimension twice.
[[gnu::noinline]] bool TakesDiagonal(const Instruction& broadcast) {
  const IntList& dimensions = broadcast.Get(attr::kDimensions);
  uint64_t named = 0;
  for (const int64_t d : dimensions) named |= uint64_t{1} << d;
  return std::popcount(named) != dimensions.size();
}

bool IgnoresLayout(const Instruction& user) {
  if (user.is_opaque()) return false;
  switch (user.opcode()) {
    case Opcode::kBroadcast:
    case Opcode::kConcatenate:
    case Opcode::kConvolution:
    case Opcode::kDot:
    case Opcode::kDynamicSlice:
    case Opcode::kDynamicUpdateSlice:
    case Opcode::kGather:
    case Opcode::kPad:
    case Opcode::kReduceWindow:
    case Opcode::kReshape:
    case Opcode::kReverse:
    case Opcode::kSlice:
    case Opcode::kTranspose:
      return true;
    case Opcode::kReduce:  // It visits elements in memory order.
      return IsInteger(user.element_type()) && ReducerOf(user);
    default:
      return IsElementwise(user.opcode());
  }
}

[[gnu::noinline]] bool IsPlainOnCloserLook(const Instruction& instruction) {
  const Shape& shape = instruction.shape();
  if ((instruction.is_annotated() || instruction.Is(Opcode::kCall)) &&
      (instruction.has_control_edges() || instruction.is_opaque() || IsPinned(instruction))) {
    return false;
  }
  if (shape.element_count() == 0 && shape.is_array()) return false;
  if (!IsPlainShape(shape, instruction)) return false;
  if (instruction.Is(Opcode::kBroadcast) && TakesDiagonal(instruction)) return false;
  bool same_types = true;
  for (const Instruction* operand : instruction.operands()) {
    if (operand->shape() == shape) continue;
    if (!IsPlainShape(operand->shape(), instruction)) return false;
    same_types &= operand->element_type() == shape.element_type();
  }
  return same_types || !MixesPrecision(instruction);
}

// A static row-major array that is neither empty nor huge.
[[gnu::always_inline]] inline bool IsEverydayArray(const Shape& shape) {
  return shape.is_plain() && shape.element_count() > 0 &&
         shape.element_count() <= kMaxPlainElements;
}

}  // namespace

// Simplifiers ask this more often than anything else, so the usual case comes first.
bool IsPlain(const Instruction& instruction) {
  const Shape& shape = instruction.shape();
  if (instruction.is_annotated() || instruction.Is(Opcode::kCall) || !IsEverydayArray(shape)) {
    return IsPlainOnCloserLook(instruction);
  }
  for (const Instruction* operand : instruction.operands()) {
    const Shape& given = operand->shape();
    if (given == shape) continue;
    const bool may_mix = given.element_type() != shape.element_type() &&
                         !instruction.Is(Opcode::kConvert) && IsFloat(given.element_type());
    if (may_mix || !IsEverydayArray(given)) return IsPlainOnCloserLook(instruction);
  }
  return !instruction.Is(Opcode::kBroadcast) || instruction.operand(0)->shape().rank() < 2 ||
         !TakesDiagonal(instruction);
}

bool UsersIgnoreLayout(const Instruction& x) {
  if (x.is_root() || x.module().config().is_scheduled) return false;
  return std::all_of(x.users().begin(), x.users().end(),
                     [](const Instruction* user) { return IgnoresLayout(*user); });
}

std::optional<Opcode> ReducerOf(const Instruction& x) {
  const Computation& reducer = *x.callee();
  if (reducer.instruction_count() != 3 || reducer.parameter_count() != 2) return {};
  const Instruction& root = *reducer.root();
  if (!IsCommutative(root.opcode()) || root.Is(Opcode::kMulhi) || !IsPlain(root)) return {};
  if (root.element_type() != x.element_type() || root.operand(0) == root.operand(1)) return {};
  return root.opcode();
}

bool ReducesInAnyOrder(const Instruction& x) {
  const std::optional<Opcode> reducer = ReducerOf(x);
  return reducer == Opcode::kMaximum || reducer == Opcode::kMinimum ||
         (reducer && !IsFloat(ComponentType(x.element_type())));
}

}  // namespace hlo
