#include "lib/validate/samples.h"

#include <cmath>
#include <string_view>
#include <utility>

#include "lib/eval/budget.h"
#include "lib/eval/random_literal.h"
#include "lib/types/dimensions.h"
#include "lib/validate/values.h"

namespace hlo::validate {

// In the order of kSampleKinds.
enum class Sample::Kind : uint8_t {
  kOrdinary,
  kPositive,
  kLargeMeans,
  kZeros,
  kInfinities,
  kNans,
  kLandmarks,
  kGivenArguments,
};

namespace {

constexpr struct {
  RandomKind floats;
  std::string_view description;
} kSampleKinds[] = {
    {RandomKind::kOrdinary, "ordinary inputs"},
    {RandomKind::kPositive, "positive inputs"},
    {RandomKind::kLargeMean, "inputs with large means"},
    {RandomKind::kSignedZeros, "inputs with zeros of both signs and negative integers"},
    {RandomKind::kInfinities, "inputs with infinities and extreme integers"},
    {RandomKind::kOrdinary, "inputs with NaNs"},
    {RandomKind::kOrdinary, "integers near the constants and sizes"},
    {RandomKind::kOrdinary, "the given inputs"},
};

int KindCount(const ValidationOptions& options) { return options.ordinary_inputs_only ? 2 : 6; }

}  // namespace

Sample::Sample(const ValidationOptions& options, int number)
    : kind_(number == kGiven ? Kind::kGivenArguments
                             : static_cast<Kind>(number % KindCount(options))),
      user_seed_(options.seed),
      seed_(DeriveSeed(options.seed, number)) {}

Sample Sample::Near(std::vector<int64_t> landmarks, const ValidationOptions& options, int number) {
  Sample sample(options, number);
  sample.kind_ = Kind::kLandmarks;
  sample.landmarks_ = std::move(landmarks);
  return sample;
}

int Sample::CountFor(const ValidationOptions& options, int64_t work) {
  // A small program may have few input elements, and so needs several draws to meet each case.
  constexpr int64_t kSmallWork = 100'000;
  return KindCount(options) * (work < kSmallWork ? 4 : 1);
}

bool Sample::is_extreme() const { return kind_ >= Kind::kLargeMeans && kind_ <= Kind::kNans; }

std::string Sample::Describe() const {
  return StrCat(kSampleKinds[static_cast<size_t>(kind_)].description, ", from --seed=", user_seed_);
}

Literal Sample::Input(Shape shape, uint64_t index) const {
  RandomBits random(DeriveSeed(seed_, index));
  const RandomKind floats = kSampleKinds[static_cast<size_t>(kind_)].floats;
  Literal value = RandomLiteral(shape, random.Next(), floats);
  return Adjust(std::move(value), random);
}

Literal Sample::Ordinary(Shape shape, uint64_t index) const {
  return RandomLiteral(shape, DeriveSeed(seed_, index),
                       kind_ == Kind::kPositive ? RandomKind::kPositive : RandomKind::kOrdinary);
}

Literal Sample::Adjust(Literal value, RandomBits& random) const {
  const Shape shape = value.shape();
  if (shape.is_tuple()) {
    std::vector<Literal> elements;
    for (const Literal& element : value.elements()) elements.push_back(Adjust(element, random));
    return Literal::Tuple(std::move(elements));
  }
  const ElementType type = shape.element_type();
  for (int64_t i = 0; i < shape.element_count() && kind_ > Kind::kLargeMeans; ++i) {
    if (IsInteger(type)) {
      value.SetInt(i, AdjustInteger(value.GetInt(i), type, random));
    } else if (IsInexact(type) && kind_ == Kind::kNans && random.Below(4) == 0) {
      value.SetDouble(i, std::copysign(std::nan(""), value.GetDouble(i)));
    }
  }
  if (shape.is_dynamic() && shape.is_array() && kind_ != Kind::kOrdinary) {
    // Dimensions with one bound get one size, so that arrays that fit together still do.
    std::vector<int64_t> sizes = ToList(shape.dimensions());
    for (int64_t d = 0; d < shape.rank(); ++d) {
      if (shape.is_dynamic_dimension(d)) sizes[d] -= RandomBits(seed_).Below(sizes[d]);
    }
    value.set_dynamic_sizes(sizes);
  }
  return value;
}

// Random integers are small and not negative.
int64_t Sample::AdjustInteger(int64_t value, ElementType type, RandomBits& random) const {
  if (kind_ == Kind::kLandmarks) {
    const uint64_t landmark = landmarks_[random.Below(landmarks_.size())];
    return static_cast<int64_t>(landmark + random.Below(3) - 1);
  }
  if (kind_ == Kind::kZeros && IsSigned(type) && random.Below(2) == 0) return -value;
  if (kind_ != Kind::kInfinities || random.Below(4) != 0) return value;
  const uint64_t largest = UINT64_MAX >> (64 - BitWidth(type)) >> (IsSigned(type) ? 1 : 0);
  const bool lowest = IsSigned(type) && random.Below(2) == 0;
  return static_cast<int64_t>(lowest ? ~largest : largest);
}

double DrawingWork(Shape shape) { return 16 * eval::ElementCount(shape); }

}  // namespace hlo::validate
