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
  const int64_t count = value.shape().element_count() * (IsComplex(type) ? 2 : 1);
  for (int64_t i = 0; i < count; ++i) {
    const uint64_t bits = value.GetBits(i);
    const uint64_t exponent = bits & format.exponent_mask();
    if (exponent == 0 && (bits & format.fraction_mask()) != 0) return false;
    if (exponent == format.exponent_mask() && IsComplex(type)) return false;
  }
  return true;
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
