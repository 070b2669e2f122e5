// Every conversion widens to the source's compute type, which is exact, and narrows from there.

#include "lib/eval/convert.h"

#include <algorithm>
#include <bit>
#include <complex>
#include <cstring>
#include <type_traits>

#include "lib/types/float_format.h"
#include "lib/types/integer_range.h"

namespace hlo::eval {
namespace {

template <typename From, typename To, typename Function>
void ConvertEach(const void* source, void* target, int64_t count, Function convert) {
  const From* from = static_cast<const From*>(source);
  To* to = static_cast<To*>(target);
  // NOLINTNEXTLINE(bugprone-signed-char-misuse): an s8 is a number.
  for (int64_t i = 0; i < count; ++i) to[i] = static_cast<To>(convert(from[i]));
}

template <typename From, typename To>
void CastEach(const void* source, void* target, int64_t count) {
  ConvertEach<From, To>(source, target, count, [](From x) { return x; });
}

void WidenFloats(ElementType from, const void* source, void* target, int64_t count) {
  const auto decode = [from](uint64_t bits) { return DecodeFloat(from, bits); };
  if (from == ElementType::kBF16) {
    ConvertEach<uint16_t, float>(source, target, count,
                                 [](uint32_t bits) { return std::bit_cast<float>(bits << 16); });
  } else if (from == ElementType::kF16) {
    ConvertEach<uint16_t, float>(source, target, count, decode);
  } else {
    ConvertEach<uint8_t, float>(source, target, count, decode);
  }
}

// From a type that is not a compute type, to its compute type.
void Widen(ElementType from, const void* source, void* target, int64_t count) {
  if (IsFloat(from)) return WidenFloats(from, source, target, count);
  const bool is_signed = IsSigned(from);
  switch (ByteWidth(from)) {
    case 1:
      return (is_signed ? CastEach<int8_t, int64_t> : CastEach<uint8_t, uint64_t>)(source, target,
                                                                                   count);
    case 2:
      return (is_signed ? CastEach<int16_t, int64_t> : CastEach<uint16_t, uint64_t>)(source, target,
                                                                                     count);
    default:
      return (is_signed ? CastEach<int32_t, int64_t> : CastEach<uint32_t, uint64_t>)(source, target,
                                                                                     count);
  }
}

template <typename T>
T RealPart(T x) {
  return x;
}
template <typename T>
T RealPart(std::complex<T> x) {
  return x.real();
}

template <typename From, typename Bits>
void NarrowToInteger(const void* source, ElementType to, void* target, int64_t count) {
  const IntegerRange range(to);
  if constexpr (!std::is_integral_v<From>) {
    ConvertEach<From, Bits>(source, target, count,
                            [range](From x) { return range.Saturate(RealPart(x)); });
  } else if constexpr (sizeof(Bits) == 1) {
    ConvertEach<From, Bits>(source, target, count, [range](From x) { return range.Wrap(x); });
  } else {
    CastEach<From, Bits>(source, target, count);
  }
}

template <typename From, typename Bits>
void NarrowToSmallFloat(const void* source, ElementType to, void* target, int64_t count) {
  ConvertEach<From, Bits>(source, target, count, [to](From x) {
    if constexpr (std::is_integral_v<From>) {
      return EncodeFloat(to, static_cast<float>(x));
    } else {
      return EncodeFloat(to, RealPart(x));
    }
  });
}

template <typename From, typename Part>
void NarrowToComplex(const void* source, void* target, int64_t count) {
  ConvertEach<From, std::complex<Part>>(source, target, count, [](From x) {
    return std::complex<Part>(static_cast<Part>(RealPart(x)), static_cast<Part>(std::imag(x)));
  });
}

template <typename From>
void NarrowFrom(const void* source, ElementType to, void* target, int64_t count) {
  const auto real = [](From x) { return RealPart(x); };
  switch (to) {
    case ElementType::kPred:
      return ConvertEach<From, uint8_t>(source, target, count, [](From x) { return x != From(); });
    case ElementType::kF32:
      return ConvertEach<From, float>(source, target, count, real);
    case ElementType::kF64:
      return ConvertEach<From, double>(source, target, count, real);
    case ElementType::kC64:
      return NarrowToComplex<From, float>(source, target, count);
    case ElementType::kC128:
      return NarrowToComplex<From, double>(source, target, count);
    case ElementType::kF16:
    case ElementType::kBF16:
      return NarrowToSmallFloat<From, uint16_t>(source, to, target, count);
    default:
      break;
  }
  if (IsFloat(to)) return NarrowToSmallFloat<From, uint8_t>(source, to, target, count);
  switch (ByteWidth(to)) {
    case 1:
      return NarrowToInteger<From, uint8_t>(source, to, target, count);
    case 2:
      return NarrowToInteger<From, uint16_t>(source, to, target, count);
    case 4:
      return NarrowToInteger<From, uint32_t>(source, to, target, count);
    default:
      return NarrowToInteger<From, uint64_t>(source, to, target, count);
  }
}

// From a compute type.
void Narrow(ElementType from, const void* source, ElementType to, void* target, int64_t count) {
  switch (from) {
    case ElementType::kS64:
      return NarrowFrom<int64_t>(source, to, target, count);
    case ElementType::kU64:
      return NarrowFrom<uint64_t>(source, to, target, count);
    case ElementType::kF32:
      return NarrowFrom<float>(source, to, target, count);
    case ElementType::kF64:
      return NarrowFrom<double>(source, to, target, count);
    case ElementType::kC64:
      return NarrowFrom<std::complex<float>>(source, to, target, count);
    default:
      return NarrowFrom<std::complex<double>>(source, to, target, count);
  }
}

}  // namespace

void ConvertElements(ElementType from, const void* source, ElementType to, void* target,
                     int64_t count) {
  if (count == 0) return;
  if (from == to) {
    std::memcpy(target, source, count * ByteWidth(from));
    return;
  }
  const ElementType wide = ComputeType(from);
  if (from == wide) return Narrow(from, source, to, target, count);
  if (to == wide) return Widen(from, source, target, count);
  constexpr int64_t kBlock = 256;
  alignas(8) std::byte block[kBlock * 8];
  for (int64_t start = 0; start < count; start += kBlock) {
    const int64_t size = std::min(kBlock, count - start);
    Widen(from, static_cast<const std::byte*>(source) + start * ByteWidth(from), block, size);
    Narrow(wide, block, to, static_cast<std::byte*>(target) + start * ByteWidth(to), size);
  }
}

Literal ConvertTo(const Literal& array, ElementType type) {
  const Shape shape = array.shape();
  if (shape.element_type() == type) return array;
  Literal result = Literal::Zeros(shape.WithElementType(type));
  ConvertElements(shape.element_type(), array.bytes().data(), type, result.mutable_bytes().data(),
                  shape.element_count());
  return result;
}

void DropSpareBits(Literal& array) {
  const ElementType type = array.shape().element_type();
  if (BitWidth(type) >= 8) return;
  for (uint8_t& byte : array.mutable_data<uint8_t>()) {
    byte = static_cast<uint8_t>(type == ElementType::kPred ? byte != 0
                                                           : IntegerRange(type).Wrap(byte));
  }
}

}  // namespace hlo::eval
