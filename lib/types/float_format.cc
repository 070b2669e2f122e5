#include "lib/types/float_format.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <iterator>
#include <limits>
#include <tuple>

namespace hlo {
namespace {

using Specials = FloatFormat::Specials;

constexpr FloatFormat DescribeFormat(ElementType type) {
  // clang-format off
  switch (type) {
    case ElementType::kF16:           return {true, 5, 10, 15, Specials::kIeee};
    case ElementType::kBF16:          return {true, 8, 7, 127, Specials::kIeee};
    case ElementType::kF32:           return {true, 8, 23, 127, Specials::kIeee};
    case ElementType::kF64:           return {true, 11, 52, 1023, Specials::kIeee};
    case ElementType::kF8E5M2:        return {true, 5, 2, 15, Specials::kIeee};
    case ElementType::kF8E4M3:        return {true, 4, 3, 7, Specials::kIeee};
    case ElementType::kF8E3M4:        return {true, 3, 4, 3, Specials::kIeee};
    case ElementType::kF8E4M3FN:      return {true, 4, 3, 7, Specials::kAllOnesIsNan};
    case ElementType::kF8E8M0FNU:     return {false, 8, 0, 127, Specials::kAllOnesIsNan};
    case ElementType::kF8E4M3FNUZ:    return {true, 4, 3, 8, Specials::kNegativeZeroIsNan};
    case ElementType::kF8E4M3B11FNUZ: return {true, 4, 3, 11, Specials::kNegativeZeroIsNan};
    case ElementType::kF8E5M2FNUZ:    return {true, 5, 2, 16, Specials::kNegativeZeroIsNan};
    case ElementType::kF6E3M2FN:      return {true, 3, 2, 3, Specials::kNone};
    case ElementType::kF6E2M3FN:      return {true, 2, 3, 1, Specials::kNone};
    case ElementType::kF4E2M1FN:      return {true, 2, 1, 1, Specials::kNone};
    default:                          return {};
  }
  // clang-format on
}

constexpr auto kFloatFormats = [] {
  std::array<FloatFormat, std::size(kElementTypes)> formats = {};
  for (size_t i = 0; i < formats.size(); ++i) formats[i] = DescribeFormat(kElementTypes[i].type);
  return formats;
}();

constexpr FloatFormat kHalfFormat = DescribeFormat(ElementType::kF16);
constexpr FloatFormat kBrainFormat = DescribeFormat(ElementType::kBF16);
constexpr FloatFormat kDoubleFormat = DescribeFormat(ElementType::kF64);

// The one format without a sign has no zero and no subnormals either.
constexpr bool HasZero(const FloatFormat& format) { return format.has_sign; }

constexpr bool HasNegativeZero(const FloatFormat& format) {
  return HasZero(format) && format.specials != Specials::kNegativeZeroIsNan;
}

constexpr uint64_t LargestFiniteBits(const FloatFormat& format) {
  if (format.specials == Specials::kIeee) return format.exponent_mask() - 1;
  return format.sign_bit() - (format.specials == Specials::kAllOnesIsNan ? 2 : 1);
}

// For an exponent in the normal range of a double.
double TwoToThe(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + kDoubleFormat.bias)
                               << kDoubleFormat.fraction_bits);
}

// DecodeNarrow and EncodeNarrow are inlined so that the f16 and bf16 formats fold into constants.
[[gnu::always_inline]] inline double DecodeNarrow(const FloatFormat& format, uint64_t bits) {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  if (format.specials == Specials::kNegativeZeroIsNan && bits == format.sign_bit()) return -kNan;

  const uint64_t magnitude = bits & (format.sign_bit() - 1);
  const int exponent = static_cast<int>(magnitude >> format.fraction_bits);
  double value = kNan;
  if (magnitude <= LargestFiniteBits(format)) {
    const bool subnormal = exponent == 0 && HasZero(format);
    const uint64_t leading_one = subnormal ? 0 : format.fraction_mask() + 1;
    const int significand = static_cast<int>(leading_one | (bits & format.fraction_mask()));
    value = significand * TwoToThe((subnormal ? 1 : exponent) - format.bias - format.fraction_bits);
  } else if (format.specials == Specials::kIeee && magnitude == format.exponent_mask()) {
    value = std::numeric_limits<double>::infinity();
  }
  return std::copysign(value, (bits & format.sign_bit()) != 0 ? -1.0 : 1.0);
}

// The exponent and fraction fields nearest to |value|, as if the exponent had no upper limit.
[[gnu::always_inline]] inline uint64_t RoundMagnitude(const FloatFormat& format, double value) {
  const uint64_t bits = std::bit_cast<uint64_t>(value);
  const int exponent =
      static_cast<int>((bits & kDoubleFormat.exponent_mask()) >> kDoubleFormat.fraction_bits) -
      kDoubleFormat.bias + format.bias;
  const int dropped =
      kDoubleFormat.fraction_bits - format.fraction_bits + std::max(1 - exponent, 0);
  if (dropped > kDoubleFormat.fraction_bits + 1) return 0;

  const uint64_t significand =
      (bits & kDoubleFormat.fraction_mask()) + kDoubleFormat.fraction_mask() + 1;
  const uint64_t odd = (significand >> dropped) & 1;
  const uint64_t rounded = (significand + (uint64_t{1} << (dropped - 1)) - 1 + odd) >> dropped;
  // The leading one, and any carry out of the fraction, count towards the exponent.
  return (static_cast<uint64_t>(std::max(exponent - 1, 0)) << format.fraction_bits) + rounded;
}

uint64_t EncodeNan(const FloatFormat& format, uint64_t sign) {
  if (format.specials == Specials::kIeee) return sign | format.exponent_mask() | format.quiet_bit();
  if (format.specials == Specials::kAllOnesIsNan) return sign | (format.sign_bit() - 1);
  if (format.specials == Specials::kNegativeZeroIsNan) return format.sign_bit();
  return sign ^ format.sign_bit();  // XLA gives the zero of the opposite sign.
}

uint64_t EncodeOverflow(const FloatFormat& format, uint64_t sign) {
  if (format.specials == Specials::kIeee) return sign | format.exponent_mask();
  if (format.specials == Specials::kNone) return sign | LargestFiniteBits(format);
  return EncodeNan(format, sign);
}

[[gnu::always_inline]] inline uint64_t EncodeNarrow(const FloatFormat& format, double value) {
  const uint64_t sign = format.has_sign && std::signbit(value) ? format.sign_bit() : 0;
  if (std::isnan(value) || (!format.has_sign && value <= 0)) return EncodeNan(format, sign);
  const uint64_t magnitude = RoundMagnitude(format, value);
  if (magnitude > LargestFiniteBits(format)) return EncodeOverflow(format, sign);
  return magnitude == 0 && !HasNegativeZero(format) ? 0 : sign | magnitude;
}

double LeastPositive(ElementType type) {
  return DecodeFloat(type, HasZero(FormatOf(type)) ? 1 : 0);
}

// Compared from left to right.
std::tuple<bool, int, int, int, bool> WidthKey(ElementType type) {
  const ElementType part = ComponentType(type);
  const int range = IsFloat(part) ? std::ilogb(LargestFinite(part)) : -1;
  const int precision = IsFloat(part) ? FormatOf(part).fraction_bits : -1;
  return {IsComplex(type), range, precision, BitWidth(part), IsSigned(part)};
}

bool FloatFitsFloat(ElementType from, ElementType to) {
  const FloatFormat& narrow = FormatOf(from);
  const FloatFormat& wide = FormatOf(to);
  if (narrow.specials == Specials::kIeee && wide.specials != Specials::kIeee) return false;
  if (narrow.specials != Specials::kNone && wide.specials == Specials::kNone) return false;
  if (HasNegativeZero(narrow) && !HasNegativeZero(wide)) return false;
  return narrow.fraction_bits <= wide.fraction_bits && LargestFinite(from) <= LargestFinite(to) &&
         LeastPositive(from) >= LeastPositive(to);
}

// For an integer type or pred.
int MagnitudeBits(ElementType type) { return BitWidth(type) - (IsSigned(type) ? 1 : 0); }

bool IntegerFitsFloat(ElementType from, ElementType to) {
  const int bits = MagnitudeBits(from);
  const double farthest = TwoToThe(bits) - (IsSigned(from) ? 0 : 1);
  const FloatFormat& format = FormatOf(to);
  return HasZero(format) && bits <= format.fraction_bits + 1 && farthest <= LargestFinite(to);
}

}  // namespace

const FloatFormat& FormatOf(ElementType type) { return kFloatFormats[static_cast<int>(type)]; }

double DecodeFloat(ElementType type, uint64_t bits) {
  switch (type) {
    case ElementType::kF64:
      return std::bit_cast<double>(bits);
    case ElementType::kF32:
      return std::bit_cast<float>(static_cast<uint32_t>(bits));
    case ElementType::kF16:
      return DecodeNarrow(kHalfFormat, bits);
    case ElementType::kBF16:
      return DecodeNarrow(kBrainFormat, bits);
    default:
      return DecodeNarrow(FormatOf(type), bits);
  }
}

uint64_t EncodeFloat(ElementType type, double value) {
  switch (type) {
    case ElementType::kF64:
      return std::bit_cast<uint64_t>(value);
    case ElementType::kF32:
      return std::bit_cast<uint32_t>(static_cast<float>(value));
    case ElementType::kF16:
      return EncodeNarrow(kHalfFormat, static_cast<float>(value));
    case ElementType::kBF16:
      return EncodeNarrow(kBrainFormat, static_cast<float>(value));
    default:
      return EncodeNarrow(FormatOf(type), value);
  }
}

double LargestFinite(ElementType type) {
  return DecodeFloat(type, LargestFiniteBits(FormatOf(type)));
}

ElementType WiderType(ElementType a, ElementType b) {
  return a != b && WidthKey(b) > WidthKey(a) ? b : a;
}

bool ConversionIsLossless(ElementType from, ElementType to) {
  if (from == to) return true;
  if (!IsArrayType(from) || !IsArrayType(to)) return false;
  if (IsComplex(to)) return ConversionIsLossless(ComponentType(from), ComponentType(to));
  if (IsComplex(from)) return false;
  if (IsFloat(from)) return IsFloat(to) && FloatFitsFloat(from, to);
  if (IsFloat(to)) return IntegerFitsFloat(from, to);
  return (IsSigned(to) || !IsSigned(from)) && MagnitudeBits(from) <= MagnitudeBits(to);
}

}  // namespace hlo
