// Rules for changes of type or layout, and for the parts of complex numbers.

#include <algorithm>

#include "lib/types/float_format.h"
#include "passes/simplify/algsimp/match.h"
#include "passes/simplify/algsimp/rule.h"

namespace hlo::algsimp {
namespace {

Term DropIdleConvert(Instruction& root, Sketch& /*s*/) {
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

Term MergeConverts(Instruction& root, Sketch& s) {
  Instruction* x = Under(root.operand(0), kConvert);
  if (x == nullptr ||
      !IsDetour(x->element_type(), root.operand(0)->element_type(), root.element_type())) {
    return {};
  }
  return s.Convert(x, root.element_type());
}

// Exact because bf16 has the exponent of f32, so that reduce-precision flushes nothing.
Term ContractRoundTrip(Instruction& root, Sketch& s) {
  Instruction* x = Under(root.operand(0), kConvert);
  if (x == nullptr || root.operand(0)->element_type() != ElementType::kBF16 ||
      x->element_type() != ElementType::kF32 || root.element_type() != ElementType::kF32) {
    return {};
  }
  const FloatFormat& format = FormatOf(ElementType::kBF16);
  return s.Add({kReducePrecision, root.shape().Plain(), Terms{x},
                Attributes()
                    .With(attr::kExponentBits, format.exponent_bits)
                    .With(attr::kMantissaBits, format.fraction_bits)});
}

// Whether `wide`, computed on widened operands and narrowed again, equals the narrow operation. For
// floats, a second rounding is harmless if the wide type has over twice the precision.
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
Term Narrowed(Instruction* x, ElementType narrow, Sketch& s) {
  if (Instruction* source = Under(x, kConvert)) {
    return source->element_type() == narrow ? source : nullptr;
  }
  const Literal* splat = SplatOf(x);
  if (splat == nullptr) return {};
  const std::optional<Literal> value = s.Fold(kConvert, narrow, {splat->ElementAt(0)});
  if (!value || value->GetDouble(0) != splat->GetDouble(0)) return {};
  return s.Splat(*value, x->shape().dimensions());
}

// A backend has widened to what its target supports.
Term NarrowArithmetic(Instruction& root, Sketch& s) {
  const Instruction& wide = *root.operand(0);
  if (!CommutesWithNarrowing(wide, root.element_type()) || !IsSingleUse(wide)) return {};
  if (s.is_after_backend() || !IsPlain(wide)) return {};
  const Term a = Narrowed(wide.operand(0), root.element_type(), s);
  const Term b = a ? Narrowed(wide.operand(1), root.element_type(), s) : Term();
  return b ? s.Binary(wide.opcode(), a, b) : Term();
}

Term DropIdleReducePrecision(Instruction& root, Sketch& /*s*/) {
  Instruction* x = root.operand(0);
  if (As(x, kReducePrecision) != nullptr && x->attributes() == root.attributes()) return x;
  const FloatFormat& format = FormatOf(root.element_type());
  // f16 is computed in f32, where its own exponent width would flush its subnormals.
  const int exponent_bits = format.exponent_bits + (root.element_type() == ElementType::kF16);
  const bool keeps_all = root.Get(attr::kExponentBits) >= exponent_bits &&
                         root.Get(attr::kMantissaBits) >= format.fraction_bits;
  return keeps_all ? x : nullptr;
}

bool IsRowMajor(const Instruction& x) { return x.shape() == x.shape().Plain(); }

Term MergeBitcasts(Instruction& root, Sketch& s) {
  Instruction* operand = root.operand(0);
  if (operand->shape() == root.shape()) return operand;
  Instruction* x = Under(operand, root.opcode());
  if (x == nullptr) return {};
  if (x->shape() == root.shape()) return x;
  if (root.Is(kBitcastConvert)) {
    const bool keeps_shape = SameDimensions(x->shape(), root.shape()) && IsRowMajor(*x) &&
                             IsRowMajor(*operand) && IsRowMajor(root);
    if (!keeps_shape) return {};
  }
  return s.Add({root.opcode(), root.shape(), {x}});
}

Term DropCopy(Instruction& root, Sketch& /*s*/) { return root.operand(0); }

Term MergeCopies(Instruction& root, Sketch& s) {
  Instruction* x = Under(root.operand(0), kCopy);
  if (x == nullptr || root.operand(0)->sharding()) return {};
  return x->shape() == root.shape() ? x : s.Add({kCopy, root.shape(), {x}});
}

Term TakePart(Instruction& root, Sketch& s) {
  Instruction* x = root.operand(0);
  if (!IsComplex(x->element_type())) return root.Is(kReal) ? x : s.SplatLike(&root, 0);
  return As(x, kComplex) != nullptr ? x->operand(root.Is(kReal) ? 0 : 1) : nullptr;
}

Term RejoinParts(Instruction& root, Sketch& /*s*/) {
  Instruction* z = Under(root.operand(0), kReal);
  return z == Under(root.operand(1), kImag) ? z : nullptr;
}

// clang-format off
constexpr Rule kConvertRules[] = {
    {"convert-idle", kExact, "convert(x) -> x, to the same type",
     {kConvert}, kAnyType, DropIdleConvert},
    {"merge-converts", kExact, "convert(convert(x)) -> convert(x), if the first loses nothing",
     {kConvert}, kAnyType, MergeConverts},
    {"round-trip", kExact, "f32(bf16(x)) -> reduce-precision(x), for an f32 x",
     {kConvert}, kFloats, ContractRoundTrip, kShrinks},
    {"narrow-arithmetic", kExact, "narrow(widen(a) + widen(b)) -> a + b; likewise other basic operations",
     {kConvert}, kReals, NarrowArithmetic, kShrinks},
    {"reduce-precision-idle", kExact, "reduce-precision(x) -> x, if x has no more precision",
     {kReducePrecision}, kFloats, DropIdleReducePrecision},
    {"merge-bitcasts", kExact, "bitcast(bitcast(x)) -> bitcast(x) or x; likewise bitcast-convert",
     {kBitcast, kBitcastConvert}, kPreds | kNumbers, MergeBitcasts},
    {"copy", kExact, "copy(x) -> x, unless a backend has worked on the module",
     {kCopy}, kAnyType, DropCopy},
    {"merge-copies", kExact, "copy(copy(x)) -> copy(x)",
     {kCopy}, kAnyType, MergeCopies},
    {"complex-part", kExact, "real(complex(a, b)) -> a; imag(complex(a, b)) -> b; real(x) -> x and imag(x) -> 0 for real x",
     {kReal, kImag}, kFloats, TakePart},
    {"complex-rejoin", kExact, "complex(real(z), imag(z)) -> z",
     {kComplex}, kComplexes, RejoinParts},
};
// clang-format on

}  // namespace

RuleList ConvertRules() { return kConvertRules; }

}  // namespace hlo::algsimp
