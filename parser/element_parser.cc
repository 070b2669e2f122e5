#include "parser/element_parser.h"

#include <cmath>
#include <string_view>

#include "lib/types/float_format.h"

namespace hlo {
namespace {

// XLA refuses a part of a c64 that is above the largest f32, even if it would round down. This is
// how the largest f32 is printed, slightly too high, and what we print has to read back.
constexpr double kLargestC64Part = 3.40282347e+38;

// The text of the number that was just read.
std::string_view SpellingOf(const Number& number, const Scanner& in) {
  const size_t length = in.LocationOf(in.position()).offset - number.location.offset;
  return {in.position() - length, length};
}

int64_t ReadIntegerToken(Scanner& in, ElementType type) {
  if (!in.AtInteger()) in.Expected(StrCat("an integer for an element of type ", type));
  const Number number = in.ReadNumber();
  if (number.kind != Number::Kind::kInteger) {
    FailAt(number.location, "expected an integer for an element of type ", type, ", but found ",
           SpellingOf(number, in));
  }
  const int bits = BitWidth(type);
  if (bits == 64 || type == ElementType::kPred) return number.integer;
  const int64_t least = IsSigned(type) ? -(int64_t{1} << (bits - 1)) : 0;
  const int64_t largest = least + (int64_t{1} << bits) - 1;
  if (number.integer < least || number.integer > largest) {
    FailAt(number.location, "value ", SpellingOf(number, in), " is out of range for ", type,
           ", which holds ", least, " to ", largest);
  }
  return number.integer;
}

bool ReadPredElement(Scanner& in) {
  return in.AtInteger() ? ReadIntegerToken(in, ElementType::kPred) != 0 : in.ReadBool();
}

uint64_t WithNanPayload(uint64_t nan, const Number& number, ElementType type) {
  const uint64_t payload = number.nan_payload;
  if (payload == 0 || payload == FormatOf(ElementType::kF64).quiet_bit()) return nan;
  const FloatFormat& format = FormatOf(type);
  if (format.specials != FloatFormat::Specials::kIeee) {
    FailAt(number.location, "a NaN of type ", type, " cannot have a payload");
  }
  if (payload > format.fraction_mask()) {
    FailAt(number.location, "the NaN payload does not fit the ", format.fraction_bits,
           " fraction bits of ", type);
  }
  return (nan & ~format.fraction_mask()) | payload;
}

// `number` is the token that was just read, and `type` a float or a complex type.
uint64_t EncodeNumber(const Number& number, ElementType type, const Scanner& in) {
  const ElementType part = ComponentType(type);
  const uint64_t bits = EncodeFloat(part, number.value);
  if (number.kind == Number::Kind::kNan) return WithNanPayload(bits, number, part);
  if (number.kind == Number::Kind::kInfinity) return bits;
  const bool fits = type == ElementType::kC64 ? std::abs(number.value) <= kLargestC64Part
                                              : std::isfinite(DecodeFloat(part, bits));
  if (!fits) {
    FailAt(number.location, "value ", SpellingOf(number, in), " is out of range for ", type,
           FormatOf(part).has_sign ? ", whose largest magnitude is "
                                   : ", which holds positive values up to ",
           LargestFinite(part));
  }
  return bits;
}

ElementBits ReadComplexElement(Scanner& in, ElementType type) {
  if (!in.Eat('(')) in.Expected(StrCat("'(real, imaginary)' for an element of type ", type));
  const Number real = in.ReadNumber();
  ElementBits bits = {.first = EncodeNumber(real, type, in)};
  in.Expect(',');
  const Number imaginary = in.ReadNumber();
  if (imaginary.kind == Number::Kind::kNan) {
    // XLA takes this payload as that of an f64, so a c64 keeps only its highest bits.
    const uint64_t wide = EncodeNumber(imaginary, ElementType::kF64, in);
    bits.second = EncodeFloat(ComponentType(type), DecodeFloat(ElementType::kF64, wide));
  } else {
    bits.second = EncodeNumber(imaginary, type, in);
  }
  // A quirk of XLA: a NaN real part overwrites the other one.
  if (real.kind == Number::Kind::kNan) bits.second = bits.first;
  in.Expect(')');
  return bits;
}

}  // namespace

ElementBits ReadElement(Scanner& in, ElementType type) {
  if (IsFloat(type)) return {EncodeNumber(in.ReadNumber(), type, in)};
  if (IsInteger(type)) return {static_cast<uint64_t>(ReadIntegerToken(in, type))};
  if (IsComplex(type)) return ReadComplexElement(in, type);
  return {ReadPredElement(in) ? 1U : 0U};
}

}  // namespace hlo
