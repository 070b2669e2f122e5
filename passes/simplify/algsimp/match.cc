#include "passes/simplify/algsimp/match.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "lib/analysis/conventions.h"
#include "lib/types/float_format.h"
#include "passes/simplify/algsimp/range.h"

namespace hlo::algsimp {
namespace {

// Sums and products of a few sizes below this cannot overflow.
constexpr int64_t kMaxPlainElements = int64_t{1} << 48;

bool IsPlainShape(Shape shape, const Instruction& holder) {
  if (shape.element_count() > kMaxPlainElements || shape.holds_buffer()) return false;
  if (shape == shape.Plain()) return true;
  if (shape.is_dynamic()) return false;
  if (!shape.is_array()) return true;
  return !shape.layout().has_fields() && !holder.module().config().is_scheduled;
}

bool MayChangePrecision(Opcode opcode) {
  return opcode == kConvert || opcode == kBitcastConvert || opcode == kBitcast || opcode == kDot ||
         opcode == kConvolution || opcode == kTuple;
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
bool TakesDiagonal(const Instruction& broadcast) {
  if (broadcast.operand(0)->shape().rank() < 2) return false;
  const IntList& dimensions = broadcast.Get(attr::kDimensions);
  uint64_t named = 0;
  for (const int64_t d : dimensions) named |= uint64_t{1} << d;
  return std::popcount(named) != dimensions.size();
}

bool IsNeverNegativeWithin(Instruction* x, int depth) {
  if (const Literal* splat = SplatOf(x)) return !(splat->GetDouble(0) < 0);
  if (depth == 0 || As(x, x->opcode()) == nullptr) return false;
  const auto operand_is = [&](int64_t i) {
    return IsNeverNegativeWithin(x->operand(i), depth - 1);
  };
  switch (x->opcode()) {
    case kAbs:
    case kExp:
    case kIota:
    case kLogistic:
    case kSqrt:
      return true;
    case kBroadcast:
    case kReshape:
    case kSlice:
    case kTranspose:
      return operand_is(0);
    case kMultiply:
      return x->operand(0) == x->operand(1) || (operand_is(0) && operand_is(1));
    case kAdd:
    case kMinimum:
      return operand_is(0) && operand_is(1);
    case kMaximum:
      return operand_is(0) || operand_is(1);
    case kSelect:
      return operand_is(1) && operand_is(2);
    default:
      return false;
  }
}

// Whether `x` is a splat of the least or the greatest value of its type.
bool IsExtreme(Instruction* x, bool greatest) {
  const Literal* splat = SplatOf(x);
  if (splat == nullptr) return false;
  const ElementType type = x->element_type();
  if (IsFloat(type)) {
    const double infinity = std::numeric_limits<double>::infinity();
    return splat->GetDouble(0) == (greatest ? infinity : -infinity);
  }
  if (IsComplex(type)) return false;
  const Range range = RangeOfType(type);
  return IntegerAt(*splat, 0) == (greatest ? range.high : range.low);
}

bool IgnoresLayout(const Instruction& user) {
  if (user.is_opaque()) return false;
  switch (user.opcode()) {
    case kBroadcast:
    case kConcatenate:
    case kConvolution:
    case kDot:
    case kDynamicSlice:
    case kDynamicUpdateSlice:
    case kGather:
    case kPad:
    case kReduceWindow:
    case kReshape:
    case kReverse:
    case kSlice:
    case kTranspose:
      return true;
    case kReduce:  // It visits elements in memory order.
      return IsInteger(user.element_type()) && ReducerOf(*user.callee(), user.element_type());
    default:
      return IsElementwise(user.opcode());
  }
}

}  // namespace

bool IsPlain(const Instruction& instruction) {
  const Shape shape = instruction.shape();
  if (instruction.has_control_edges() || instruction.is_opaque()) return false;
  if ((instruction.is_annotated() || instruction.Is(kCall)) && IsPinned(instruction)) return false;
  if (shape.element_count() == 0 && shape.is_array()) return false;
  if (!IsPlainShape(shape, instruction)) return false;
  if (instruction.Is(kBroadcast) && TakesDiagonal(instruction)) return false;
  bool same_types = true;
  for (const Instruction* operand : instruction.operands()) {
    if (operand->shape() == shape) continue;
    if (!IsPlainShape(operand->shape(), instruction)) return false;
    same_types &= operand->element_type() == shape.element_type();
  }
  return same_types || !MixesPrecision(instruction);
}

const Literal* LiteralOf(Instruction* x) {
  if (As(x, kConstant) == nullptr) return nullptr;
  return x->shape().is_array() && x->literal().is_known() ? &x->literal() : nullptr;
}

const Literal* SplatOf(Instruction* x) {
  if (x == nullptr) return nullptr;
  Instruction* source = x->Is(kBroadcast) ? x->operand(0) : x;
  if (!source->Is(kConstant) || source->shape().element_count() > kMaxDenseSplat) return nullptr;
  const Literal* literal = LiteralOf(source);
  if (literal == nullptr || (source != x && !IsPlain(*x))) return nullptr;
  return source->shape().element_count() == 1 || literal->IsSplat() ? literal : nullptr;
}

bool IsAllOnes(Instruction* x) {
  const Literal* splat = SplatOf(x);
  if (splat == nullptr) return false;
  const ElementType type = x->element_type();
  return IntegerAt(*splat, 0) == (IsSigned(type) ? WideInt(-1) : RangeOfType(type).high);
}

bool IsUniform(Instruction* x) {
  if (x->Is(kBroadcast) && x->operand(0)->shape().rank() == 0) return IsPlain(*x);
  return SplatOf(x) != nullptr;
}

bool SameElements(Instruction* a, Instruction* b) {
  if (a == b) return true;
  const Literal* left = SplatOf(a);
  const Literal* right = left != nullptr ? SplatOf(b) : nullptr;
  return right != nullptr && left->ElementAt(0).IsIdentical(right->ElementAt(0));
}

bool IsNeverNegative(Instruction* x) { return IsNeverNegativeWithin(x, /*depth=*/4); }

bool IsNormal(ElementType type, double value) {
  const double magnitude = std::abs(value);
  return magnitude >= std::ldexp(1, 1 - FormatOf(type).bias) && magnitude <= LargestFinite(type);
}

Instruction* AsPad(Instruction* x) {
  if (As(x, kPad) == nullptr || x->operand(0)->shape().element_count() == 0) return nullptr;
  const auto is_modest = [](int64_t amount) {
    return -kMaxPlainElements <= amount && amount <= kMaxPlainElements;
  };
  for (const PaddingDimension& edge : x->Get(attr::kPadding)) {
    if (!is_modest(edge.low) || !is_modest(edge.high) || !is_modest(edge.interior)) return nullptr;
  }
  return x;
}

bool HasScalarStarts(const Instruction& x) {
  const int64_t first = x.Is(kDynamicSlice) ? 1 : 2;
  if (x.operand_count() != first + x.shape().rank()) return false;
  return x.shape().rank() == 0 || x.operand(first)->shape().rank() == 0;
}

std::optional<Opcode> ReducerOf(const Computation& computation, ElementType type) {
  if (computation.instruction_count() != 3 || computation.parameter_count() != 2) return {};
  const Instruction& root = *computation.root();
  if (!IsCommutative(root.opcode()) || root.Is(kMulhi) || !IsPlain(root)) return {};
  if (root.element_type() != type || root.operand(0) == root.operand(1)) return {};
  return root.opcode();
}

bool IsIdentityOf(Opcode opcode, Instruction* x) {
  switch (opcode) {
    case kAdd:
    case kOr:
    case kXor:
      return IsZero(x);
    case kMultiply:
      return !IsComplex(x->element_type()) && IsSplatOf(x, 1);
    case kAnd:
      return IsAllOnes(x);
    case kMaximum:
    case kMinimum:
      return IsExtreme(x, /*greatest=*/opcode == kMinimum);
    default:
      return false;
  }
}

bool UsersIgnoreLayout(const Instruction& x) {
  if (x.is_root() || x.module().config().is_scheduled) return false;
  return std::all_of(x.users().begin(), x.users().end(),
                     [](const Instruction* user) { return IgnoresLayout(*user); });
}

}  // namespace hlo::algsimp
