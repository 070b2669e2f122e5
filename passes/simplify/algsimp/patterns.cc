#include "passes/simplify/algsimp/patterns.h"

#include <algorithm>
#include <cmath>

#include "passes/simplify/algsimp/range.h"

namespace hlo::algsimp {
namespace {

// The two halves of SplatOf. A test of the value goes between them, since it mostly fails.
const Literal* SmallSplatOf(const Instruction& x) {
  const Instruction& source = x.Is(kBroadcast) ? *x.operand(0) : x;
  if (!source.Is(kConstant) || source.shape().element_count() > kMaxDenseSplat) return nullptr;
  return SplatValueOf(x);
}
bool IsPlainThroughout(const Instruction& splat) {
  return IsPlain(splat) && (splat.Is(kConstant) || IsPlain(*splat.operand(0)));
}

bool IsNeverNegativeWithin(const Instruction& x, int depth) {
  if (const Literal* splat = SplatOf(x)) return !(splat->GetDouble(0) < 0);
  if (depth == 0 || !MayLookInto(x)) return false;
  const auto operand_is = [&](int64_t i) {
    return IsNeverNegativeWithin(*x.operand(i), depth - 1);
  };
  switch (x.opcode()) {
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
      return x.operand(0) == x.operand(1) || (operand_is(0) && operand_is(1));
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

// Whether `splat` has the least or the greatest value of its type.
bool IsExtreme(const Literal& splat, bool greatest) {
  const ElementType type = splat.shape().element_type();
  if (IsFloat(type)) return splat.GetDouble(0) == (greatest ? HUGE_VAL : -HUGE_VAL);
  if (IsComplex(type)) return false;
  return IntegerAt(splat, 0) == (greatest ? RangeOfType(type).high : RangeOfType(type).low);
}

}  // namespace

Instruction* AsPad(Instruction* x) {
  if (As(x, kPad) == nullptr || x->operand(0)->shape().element_count() == 0) return nullptr;
  const auto is_modest = [](const PaddingDimension& edge) {
    const auto [least, most] = std::minmax({edge.low, edge.high, edge.interior});
    return -kMaxPlainElements <= least && most <= kMaxPlainElements;
  };
  return std::ranges::all_of(x->Get(attr::kPadding), is_modest) ? x : nullptr;
}

const Literal* LiteralOf(const Instruction& x) {
  const bool is_known = x.Is(kConstant) && x.shape().is_array() && x.literal().is_known();
  return is_known && IsPlain(x) ? &x.literal() : nullptr;
}

const Literal* SplatOf(const Instruction& x) {
  const Literal* splat = SmallSplatOf(x);
  return splat != nullptr && IsPlainThroughout(x) ? splat : nullptr;
}

bool IsZero(const Instruction& x) {
  const Literal* splat = SmallSplatOf(x);
  return splat != nullptr && splat->GetComplex(0) == 0.0 && IsPlainThroughout(x);
}

bool IsAllOnes(const Instruction& x) {
  const Literal* splat = SmallSplatOf(x);
  const ElementType type = x.element_type();
  return splat != nullptr &&
         IntegerAt(*splat, 0) == (IsSigned(type) ? WideInt(-1) : RangeOfType(type).high) &&
         IsPlainThroughout(x);
}

bool IsSplatOf(const Instruction& x, double value) {
  const Literal* splat = SmallSplatOf(x);
  return splat != nullptr && splat->IsAll(value) && IsPlainThroughout(x);
}

bool IsUniform(const Instruction& x) {
  return x.Is(kBroadcast) && x.operand(0)->shape().rank() == 0 ? IsPlain(x) : IsSplat(x);
}

bool SameElements(const Instruction* a, const Instruction* b) {
  if (a == b) return true;
  const Literal* left = SmallSplatOf(*a);
  const Literal* right = left != nullptr ? SmallSplatOf(*b) : nullptr;
  const ElementType type = a->element_type();
  return right != nullptr && type == b->element_type() &&
         left->bytes().first(ByteWidth(type)) == right->bytes().first(ByteWidth(type)) &&
         IsPlainThroughout(*a) && IsPlainThroughout(*b);
}

bool IsNeverNegative(const Instruction& x) { return IsNeverNegativeWithin(x, /*depth=*/4); }

bool IsIdentityOf(Opcode opcode, const Instruction& x) {
  const Literal* splat = SplatOf(x);
  if (splat == nullptr) return false;
  if (opcode == kMaximum || opcode == kMinimum) return IsExtreme(*splat, opcode == kMinimum);
  if (opcode == kMultiply) return !IsComplex(x.element_type()) && splat->IsAll(1);
  if (opcode == kAnd) return IsAllOnes(x);
  return (opcode == kAdd || opcode == kOr || opcode == kXor) && IsZero(x);
}

bool HasScalarStarts(const Instruction& x) {
  const int64_t first = x.Is(kDynamicSlice) ? 1 : 2;
  if (x.operand_count() != first + x.shape().rank()) return false;
  return x.shape().rank() == 0 || x.operand(first)->shape().rank() == 0;
}

}  // namespace hlo::algsimp
