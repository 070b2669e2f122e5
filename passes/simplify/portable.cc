#include "passes/simplify/portable.h"

#include <algorithm>

#include "lib/types/float_format.h"
#include "passes/simplify/plain.h"

namespace hlo {
namespace {

bool DoesArithmetic(Opcode opcode) {
  using enum Opcode;
  switch (opcode) {
    case kCall:
    case kConditional:
    case kConvolution:
    case kDot:
    case kMap:
    case kReduce:
    case kReduceWindow:
    case kScatter:
    case kSelectAndScatter:
    case kSort:
    case kWhile:
      return true;
    default:
      return IsElementwise(opcode) && opcode != kCopy && opcode != kSelect && opcode != kComplex &&
             opcode != kReal && opcode != kImag;
  }
}

// Without a branch for each element, so that the loop is vectorized.
template <typename Bits>
bool AreOrdinary(absl::Span<const Bits> elements, const FloatFormat& format,
                 bool may_be_nonfinite) {
  const auto exponent = static_cast<Bits>(format.exponent_mask());
  const auto fraction = static_cast<Bits>(format.fraction_mask());
  Bits subnormal = 0;
  Bits nonfinite = 0;
  for (const Bits bits : elements) {
    subnormal |= (bits & exponent) == 0 ? bits & fraction : 0;
    nonfinite |= (bits & exponent) == exponent ? 1 : 0;
  }
  return subnormal == 0 && (may_be_nonfinite || nonfinite == 0);
}

// Narrower floats are computed as f32, in which their subnormals are ordinary numbers.
bool HasOnlyOrdinaryElements(const Literal& value) {
  if (value.shape().is_tuple())
    return std::ranges::all_of(value.elements(), HasOnlyOrdinaryElements);
  const ElementType type = value.shape().element_type();
  const ElementType part = ComponentType(type);
  if (part != ElementType::kBF16 && part != ElementType::kF32 && part != ElementType::kF64) {
    return true;
  }
  const FloatFormat& format = FormatOf(part);
  const bool may_be_nonfinite = !IsComplex(type);
  if (part == ElementType::kBF16)
    return AreOrdinary(value.data<uint16_t>(), format, may_be_nonfinite);
  if (part == ElementType::kF32)
    return AreOrdinary(value.data<uint32_t>(), format, may_be_nonfinite);
  return AreOrdinary(value.data<uint64_t>(), format, may_be_nonfinite);
}

}  // namespace

bool HasPortableValue(const Instruction& x) {
  switch (x.opcode()) {
    case Opcode::kClz:
      return !IsSigned(x.element_type());
    case Opcode::kPopulationCount:
      return BitWidth(x.element_type()) >= 8;
    case Opcode::kConvolution:
      return !IsInteger(x.element_type());
    case Opcode::kReducePrecision:  // Compiled code rounds the subnormals of f16 on its own bits.
      return x.element_type() == ElementType::kBF16 || BitWidth(x.element_type()) >= 32;
    case Opcode::kBitcast:
    case Opcode::kBitcastConvert:
      return IsRowMajor(x) && IsRowMajor(*x.operand(0));
    default:
      return true;
  }
}

bool IsPortableResult(Opcode opcode, absl::Span<const Literal> operands, const Literal& result) {
  return !DoesArithmetic(opcode) || (HasOnlyOrdinaryElements(result) &&
                                     std::ranges::all_of(operands, HasOnlyOrdinaryElements));
}

}  // namespace hlo
