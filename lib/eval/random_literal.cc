// Draws the elements of random arguments.

#include "lib/eval/random_literal.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "lib/eval/random_bits.h"
#include "lib/types/float_format.h"

namespace hlo {
namespace {

double DrawFloat(ElementType type, RandomKind kind, RandomBits& random) {
  const FloatFormat& format = FormatOf(type);
  const double fraction = random.Fraction();
  if (kind == RandomKind::kPositive || !format.has_sign) return 0.125 + 1.875 * fraction;
  const double ordinary = 4 * fraction - 2;
  if (kind == RandomKind::kLargeMean) {
    return ordinary + std::ldexp(1.0, format.fraction_bits * 3 / 5);
  }
  if (kind == RandomKind::kSignedZeros && random.Below(2) == 0) return std::copysign(0, ordinary);
  if (kind == RandomKind::kInfinities && random.Below(4) == 0) {
    const bool has_infinity = format.specials == FloatFormat::Specials::kIeee;
    return std::copysign(
        has_infinity ? std::numeric_limits<double>::infinity() : LargestFinite(type), ordinary);
  }
  return ordinary;
}

void FillRandomly(Literal& array, RandomKind kind, RandomBits& random) {
  const ElementType type = array.shape().element_type();
  const int magnitude_bits = std::min(3, BitWidth(type) - (IsSigned(type) ? 1 : 0));
  for (int64_t i = 0; i < array.shape().element_count(); ++i) {
    if (IsComplex(type)) {
      const double real = DrawFloat(ComponentType(type), kind, random);
      array.SetComplex(i, {real, DrawFloat(ComponentType(type), kind, random)});
    } else if (IsFloat(type)) {
      array.SetDouble(i, DrawFloat(type, kind, random));
    } else {
      array.SetInt(i, static_cast<int64_t>(random.Below(uint64_t{1} << magnitude_bits)));
    }
  }
}

Literal DrawLiteral(Shape shape, RandomKind kind, RandomBits& random) {
  if (shape.is_tuple()) {
    std::vector<Literal> elements;
    for (const Shape element : shape.elements()) {
      elements.push_back(DrawLiteral(element, kind, random));
    }
    return Literal::Tuple(std::move(elements));
  }
  Literal value = Literal::Zeros(shape);
  if (shape.is_array()) FillRandomly(value, kind, random);
  return value;
}

}  // namespace

Literal RandomLiteral(Shape shape, uint64_t seed, RandomKind kind) {
  RandomBits random(DeriveSeed(seed, 0));
  return DrawLiteral(shape, kind, random);
}

}  // namespace hlo
