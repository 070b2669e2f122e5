#include "lib/eval/random_literal.h"

#include <cmath>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace hlo {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::FloatNear;
using ::testing::Ge;
using ::testing::Le;

Literal RandomVector(ElementType type, RandomKind kind, uint64_t seed = 1) {
  return RandomLiteral(Shape::Array(type, {100}), seed, kind);
}

TEST(RandomLiteralTest, FollowsTheSeed) {
  const Literal first = RandomVector(ElementType::kF32, RandomKind::kOrdinary);
  EXPECT_TRUE(first.IsIdentical(RandomVector(ElementType::kF32, RandomKind::kOrdinary)));
  EXPECT_FALSE(first.IsIdentical(RandomVector(ElementType::kF32, RandomKind::kOrdinary, 2)));
}

TEST(RandomLiteralTest, HasTheKindAskedFor) {
  const auto floats = [](RandomKind kind) { return RandomVector(ElementType::kF32, kind); };
  EXPECT_THAT(floats(RandomKind::kOrdinary).data<float>(), Each(FloatNear(0, 2)));
  EXPECT_THAT(floats(RandomKind::kPositive).data<float>(), Each(Ge(0.125)));
  EXPECT_THAT(floats(RandomKind::kLargeMean).data<float>(), Each(FloatNear(8192, 2)));
  EXPECT_THAT(floats(RandomKind::kSignedZeros).data<uint32_t>(),
              AllOf(Contains(0), Contains(0x80000000)));
  EXPECT_THAT(floats(RandomKind::kInfinities).data<float>(),
              AllOf(Contains(INFINITY), Contains(-INFINITY)));
}

TEST(RandomLiteralTest, IntegersAreSmallAndNotNegative) {
  EXPECT_THAT(RandomVector(ElementType::kS32, RandomKind::kLargeMean).data<int32_t>(),
              AllOf(Each(AllOf(Ge(0), Le(7))), Contains(7)));
  EXPECT_THAT(RandomVector(ElementType::kS2, RandomKind::kOrdinary).data<int8_t>(),
              Each(AllOf(Ge(0), Le(1))));
}

}  // namespace
}  // namespace hlo
