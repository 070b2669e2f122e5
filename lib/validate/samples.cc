#include "lib/validate/samples.h"

#include <utility>
#include <vector>

#include "lib/eval/budget.h"
#include "lib/eval/random_bits.h"

namespace hlo::validate {
namespace {

// RandomKind has the ordinary kinds first.
int KindCount(const ValidationOptions& options) { return options.ordinary_inputs_only ? 2 : 5; }

// Random integers are small and not negative. This moves some below zero, or to the ends of their
// range.
Literal WithAwkwardIntegers(Literal value, RandomKind kind, RandomBits& random) {
  if (value.shape().is_tuple()) {
    std::vector<Literal> elements;
    for (const Literal& element : value.elements()) {
      elements.push_back(WithAwkwardIntegers(element, kind, random));
    }
    return Literal::Tuple(std::move(elements));
  }
  const ElementType type = value.shape().element_type();
  if (!IsInteger(type)) return value;
  const uint64_t largest = UINT64_MAX >> (64 - BitWidth(type)) >> (IsSigned(type) ? 1 : 0);
  for (int64_t i = 0; i < value.shape().element_count(); ++i) {
    if (kind == RandomKind::kSignedZeros && IsSigned(type)) {
      if (random.Below(2) == 0) value.SetInt(i, -value.GetInt(i));
    } else if (kind == RandomKind::kInfinities && random.Below(4) == 0) {
      const bool lowest = IsSigned(type) && random.Below(2) == 0;
      value.SetInt(i, static_cast<int64_t>(lowest ? ~largest : largest));
    }
  }
  return value;
}

}  // namespace

Sample::Sample(const ValidationOptions& options, int number)
    : kind_(static_cast<RandomKind>(number % KindCount(options))),
      seed_(DeriveSeed(options.seed, number)) {}

int Sample::CountFor(const ValidationOptions& options, int64_t work) {
  // A small program may have few input elements, and so needs several draws to meet each case.
  constexpr int64_t kSmallWork = 100'000;
  return KindCount(options) * (work < kSmallWork ? 4 : 1);
}

std::string_view Sample::description() const {
  switch (kind_) {
    case RandomKind::kOrdinary:
      return "ordinary inputs";
    case RandomKind::kPositive:
      return "positive inputs";
    case RandomKind::kLargeMean:
      return "inputs with large means";
    case RandomKind::kSignedZeros:
      return "inputs with zeros of both signs and negative integers";
    case RandomKind::kInfinities:
      return "inputs with infinities and extreme integers";
  }
  return {};
}

Literal Sample::Input(Shape shape, uint64_t index) const {
  RandomBits random(DeriveSeed(seed_, index));
  return WithAwkwardIntegers(RandomLiteral(shape, random.Next(), kind_), kind_, random);
}

Literal Sample::Ordinary(Shape shape, uint64_t index) const {
  return RandomLiteral(shape, DeriveSeed(seed_, index),
                       kind_ == RandomKind::kPositive ? kind_ : RandomKind::kOrdinary);
}

double DrawingWork(Shape shape) { return 16 * eval::ElementCount(shape); }

}  // namespace hlo::validate
