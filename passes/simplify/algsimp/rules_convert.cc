// Rules for changes of type or layout, and for the parts of complex numbers.

#include "lib/types/float_format.h"
#include "passes/simplify/algsimp/rule.h"

namespace hlo::algsimp {
namespace {

Value DropIdleConvert(Instruction& root) {
  return root.operand(0)->element_type() == root.element_type() ? root.operand(0) : nullptr;
}

// Whether going from `from` to `to` by way of `via` gives what going directly does.
bool IsDetour(ElementType from, ElementType via, ElementType to) {
  if (IsInteger(from) && IsInteger(via) && IsInteger(to) && BitWidth(to) <= BitWidth(via)) {
    return true;
  }
  if (IsComplex(via) || !ConversionIsLossless(from, via)) return false;
  if (from == to) return true;
  if (!IsIn(from, kPreds | kReals) || !IsIn(to, kPreds | kReals)) return false;
  // From a float, an integer that is out of range saturates; from an integer, it wraps.
  return !IsInteger(from) || !IsFloat(via) || !IsInteger(to) || ConversionIsLossless(from, to);
}

Value MergeConverts(Instruction& root) {
  Capture x;
  if (!Is(root, m::Convert(m::Convert(x)))) return {};
  const ElementType to = root.element_type();
  return IsDetour(x->element_type(), root.operand(0)->element_type(), to) ? Convert(x, to)
                                                                          : Value();
}

// Exact because bf16 has the exponent of f32, so that reduce-precision flushes nothing.
Value ContractRoundTrip(Instruction& root) {
  Capture x;
  if (root.operand(0)->element_type() != ElementType::kBF16 ||
      root.element_type() != ElementType::kF32 || !Is(root, m::Convert(m::Convert(x))) ||
      x->element_type() != ElementType::kF32) {
    return {};
  }
  const FloatFormat& format = FormatOf(ElementType::kBF16);
  return Apply(kReducePrecision, {x},
               Attributes()
                   .With(attr::kExponentBits, format.exponent_bits)
                   .With(attr::kMantissaBits, format.fraction_bits));
}

constexpr OpcodeSet kNarrowable = {kAdd,     kSubtract, kMultiply, kDivide, kMaximum,
                                   kMinimum, kAnd,      kOr,       kXor};

// Whether `wide`, computed on widened operands and narrowed again, equals the narrow operation. For
// floats, a second rounding is harmless if the wide type has over twice the precision. But a
// backend may compute narrow floats more precisely than they say, which it may not do with a
// convert.
bool CommutesWithNarrowing(const Instruction& wide, ElementType narrow) {
  const ElementType type = wide.element_type();
  const bool is_ring_operation = wide.Is(kAdd) || wide.Is(kSubtract) || wide.Is(kMultiply);
  if (IsInteger(narrow)) {
    return IsInteger(type) && BitWidth(type) > BitWidth(narrow) &&
           (is_ring_operation || wide.Is(kAnd) || wide.Is(kOr) || wide.Is(kXor));
  }
  return IsFloat(type) && BitWidth(type) == 2 * BitWidth(narrow) &&
         (is_ring_operation || wide.Is(kDivide) || wide.Is(kMaximum) || wide.Is(kMinimum));
}

// A value of type `narrow` that widens to `x`.
Value Narrowed(Instruction* x, ElementType narrow) {
  if (As(x, kConvert) != nullptr)
    return x->operand(0)->element_type() == narrow ? x->operand(0) : nullptr;
  const Value c = IsSplat(*x) ? Fold(Convert(ScalarOf(x), narrow)) : Value();
  if (c.is_null() || NumberIn(c) != SplatOf(*x)->GetDouble(0)) return {};
  return BroadcastTo(c, x->shape().dimensions());
}

Value NarrowArithmetic(Instruction& root) {
  const Instruction& wide = *root.operand(0);
  const ElementType narrow = root.element_type();
  if (!CommutesWithNarrowing(wide, narrow) || !IsSingleUse(wide) || !IsPlain(wide)) return {};
  const Value a = Narrowed(wide.operand(0), narrow);
  const Value b = a.is_null() ? a : Narrowed(wide.operand(1), narrow);
  return b.is_null() ? b : Apply(wide.opcode(), {a, b});
}

Value DropIdleReducePrecision(Instruction& root) {
  Instruction* x = root.operand(0);
  if (As(x, kReducePrecision) != nullptr && x->attributes() == root.attributes()) return x;
  const FloatFormat& format = FormatOf(root.element_type());
  // f16 is computed in f32, where its own exponent width would flush its subnormals.
  const int exponent_bits = format.exponent_bits + (root.element_type() == ElementType::kF16);
  const bool keeps_all = root.Get(attr::kExponentBits) >= exponent_bits &&
                         root.Get(attr::kMantissaBits) >= format.fraction_bits;
  return keeps_all ? x : nullptr;
}

Value MergeBitcasts(Instruction& root) {
  Instruction* inner = root.operand(0);
  if (inner->shape() == root.shape()) return inner;
  if (As(inner, root.opcode()) == nullptr) return {};
  Instruction* x = inner->operand(0);
  if (x->shape() == root.shape()) return x;
  const bool keeps_shape = SameDimensions(x->shape(), root.shape()) && IsRowMajor(*x) &&
                           IsRowMajor(*inner) && IsRowMajor(root);
  return root.Is(kBitcast) || keeps_shape ? ApplyLike(root, {x}, root.shape()) : Value();
}

Value DropCopy(Instruction& root) { return root.operand(0); }

Value MergeCopies(Instruction& root) {
  Capture x;
  if (!Is(root, m::Op{kCopy}(m::Op{kCopy}(x))) || root.operand(0)->sharding()) return {};
  return x->shape() == root.shape() ? x : ApplyLike(root, {x}, root.shape());
}

Value TakePart(Instruction& root) {
  Instruction* x = root.operand(0);
  if (!IsComplex(x->element_type())) return root.Is(kReal) ? Real(x) : Imag(x);
  return As(x, kComplex) != nullptr ? x->operand(root.Is(kReal) ? 0 : 1) : nullptr;
}

Value RejoinParts(Instruction& root) {
  Capture z;
  return Is(root, m::Op{kComplex}(m::Op{kReal}(z), m::Op{kImag}(z))) ? z : Value();
}

// clang-format off
constexpr Rule kConvertRules[] = {
    {"convert-idle", kExact, "convert(x) -> x, to the same type",
     {kConvert}, kAnyOperands, kAnyType, DropIdleConvert},
    {"merge-converts", kExact, "convert(convert(x)) -> convert(x), if the first loses nothing",
     {kConvert}, {kConvert}, kAnyType, MergeConverts},
    {"round-trip", kExact, "f32(bf16(x)) -> reduce-precision(x), for an f32 x",
     {kConvert}, {kConvert}, kFloats, ContractRoundTrip, kShrinks},
    {"narrow-arithmetic-integer", kExact, "narrow(widen(a) + widen(b)) -> a + b; likewise other basic operations, for integers",
     {kConvert}, Operands(kNarrowable), kIntegers, NarrowArithmetic, kShrinks},
    {"narrow-arithmetic", kRounding, "narrow(widen(a) + widen(b)) -> a + b; likewise other basic operations",
     {kConvert}, Operands(kNarrowable), kFloats, NarrowArithmetic, kShrinks},
    {"reduce-precision-idle", kExact, "reduce-precision(x) -> x, if x has no more precision",
     {kReducePrecision}, kAnyOperands, kFloats, DropIdleReducePrecision},
    {"merge-bitcasts", kExact, "bitcast(bitcast(x)) -> bitcast(x) or x; likewise bitcast-convert",
     {kBitcast, kBitcastConvert}, kAnyOperands, kPreds | kNumbers, MergeBitcasts},
    {"copy", kExact, "copy(x) -> x, unless a backend has worked on the module",
     {kCopy}, kAnyOperands, kAnyType, DropCopy},
    {"merge-copies", kExact, "copy(copy(x)) -> copy(x)",
     {kCopy}, {kCopy}, kAnyType, MergeCopies},
    {"complex-part", kExact, "real(complex(a, b)) -> a; imag(complex(a, b)) -> b; real(x) -> x and imag(x) -> 0 for real x",
     {kReal, kImag}, kAnyOperands, kFloats, TakePart},
    {"complex-rejoin", kExact, "complex(real(z), imag(z)) -> z",
     {kComplex}, {kReal}, kComplexes, RejoinParts},
};
// clang-format on

}  // namespace

RuleList ConvertRules() { return kConvertRules; }

}  // namespace hlo::algsimp
