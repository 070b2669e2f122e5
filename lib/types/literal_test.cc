#include "lib/types/literal.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <vector>

#include "lib/types/literal_text.h"

namespace hlo {
namespace {

// 1, 2, 3, ...
Literal CountingArray(const std::vector<int64_t>& sizes, DynamicMask dynamic = 0) {
  Literal array = Literal::Zeros(Shape::Array(ElementType::kS32, sizes, dynamic));
  for (int64_t i = 0; i < array.shape().element_count(); ++i) array.SetInt(i, i + 1);
  return array;
}

TEST(LiteralTest, CopiesShareDataUntilOneIsWritten) {
  const Literal original = CountingArray({100});
  Literal copy = original;
  EXPECT_EQ(copy.bytes().data(), original.bytes().data());
  copy.SetInt(0, 7);
  EXPECT_EQ(original.GetInt(0), 1);
  EXPECT_EQ(copy.GetInt(0), 7);
  EXPECT_EQ(copy.GetInt(99), 100);
}

TEST(LiteralTest, TheWidestScalarLiesInsideTheObject) {
  const Literal scalar = Literal::Scalar(ElementType::kC128, 1.5);
  const void* data = scalar.bytes().data();
  EXPECT_TRUE(data >= &scalar && data < &scalar + 1);
  EXPECT_EQ(scalar.GetComplex(0), std::complex<double>(1.5, 0));
}

TEST(LiteralTest, FloatsSaturateAndIntegersWrap) {
  EXPECT_EQ(Literal::Scalar(ElementType::kS4, 100).GetInt(0), 7);
  EXPECT_EQ(Literal::Scalar(ElementType::kS4, -7.9).GetInt(0), -7);
  EXPECT_EQ(Literal::Scalar(ElementType::kS1, -3).GetInt(0), -1);
  EXPECT_EQ(Literal::Scalar(ElementType::kU8, -1).GetInt(0), 0);
  EXPECT_EQ(Literal::Scalar(ElementType::kS32, NAN).GetInt(0), 0);
  EXPECT_EQ(Literal::Scalar(ElementType::kS64, -HUGE_VAL).GetInt(0), INT64_MIN);
  EXPECT_EQ(Literal::Scalar(ElementType::kU64, HUGE_VAL).GetBits(0), UINT64_MAX);
  EXPECT_EQ(Literal::Scalar(ElementType::kPred, NAN).GetInt(0), 1);
  EXPECT_THAT(Literal::IntScalar(ElementType::kS4, 9).data<int8_t>(), testing::ElementsAre(-7));
  EXPECT_EQ(Literal::IntScalar(ElementType::kU2, -1).GetInt(0), 3);
  EXPECT_EQ(Literal::IntScalar(ElementType::kPred, 2).GetInt(0), 1);
  EXPECT_EQ(Literal::IntScalar(ElementType::kU64, -1).GetDouble(0), 0x1p64);
}

TEST(LiteralTest, AnIntegerRoundsOnceOnItsWayToF32) {
  const int64_t just_above_a_tie = (int64_t{1} << 60) + (int64_t{1} << 36) + 1;
  EXPECT_EQ(Literal::IntScalar(ElementType::kF32, just_above_a_tie).GetDouble(0), 0x1p60 + 0x1p37);
}

TEST(LiteralTest, IsAllIsExact) {
  EXPECT_TRUE(Literal::Zeros(Shape::Array(ElementType::kF32, {9})).IsAll(0));
  EXPECT_FALSE(Literal::Zeros(Shape::Array(ElementType::kF32, {0})).IsAll(0));
  EXPECT_FALSE(Literal::Scalar(ElementType::kF32, -0.0).IsAll(0));
  EXPECT_FALSE(Literal::Scalar(ElementType::kF32, 0.1).IsAll(0.1));
  EXPECT_FALSE(Literal::IntScalar(ElementType::kU8, 255).IsAll(-1));
  EXPECT_FALSE(Literal::IntScalar(ElementType::kS64, (int64_t{1} << 60) + 1).IsAll(0x1p60));
  EXPECT_FALSE(CountingArray({2}).IsAll(1));
}

TEST(LiteralTest, IdenticalMeansTheSameBits) {
  const Literal pair =
      Literal::Tuple({CountingArray({9}), Literal::Scalar(ElementType::kF32, NAN)});
  const Literal twin =
      Literal::Tuple({CountingArray({9}), Literal::Scalar(ElementType::kF32, NAN)});
  EXPECT_TRUE(pair.IsIdentical(twin));
  EXPECT_EQ(pair.Hash(), twin.Hash());
  EXPECT_FALSE(CountingArray({2, 3}).IsIdentical(CountingArray({3, 2})));
  EXPECT_TRUE(
      CountingArray({9}).ElementAt(4).IsIdentical(Literal::IntScalar(ElementType::kS32, 5)));
}

TEST(LiteralTest, UnknownDataIsNeverAssumed) {
  const Literal unknown = Literal::Unknown(Shape::Array(ElementType::kF32, {int64_t{1} << 50}));
  EXPECT_FALSE(unknown.IsSplat());
  EXPECT_FALSE(unknown.IsAll(0));
  EXPECT_FALSE(unknown.IsIdentical(unknown));
  EXPECT_FALSE(Literal::Tuple({unknown}).is_known());
}

TEST(LiteralTest, AResultHasALineForEachRow) {
  const Literal result = Literal::Tuple({Literal::IntScalar(ElementType::kPred, 1),
                                         CountingArray({2, 1}), CountingArray({1, 1, 1, 2})});
  EXPECT_EQ(ToString(result),
            "(\npred[] true,\ns32[2,1] {\n  {1},\n  {2}\n},\n"
            "s32[1,1,1,2] {\n{ /*i0=0*/\n{ /*i1=0*/\n  { 1, 2 }\n}\n}\n}\n)");
}

TEST(LiteralTest, AResultShowsOnlyLiveElements) {
  Literal array = CountingArray({2, 3}, /*dynamic=*/0b10);
  array.set_dynamic_sizes({2, 2});
  EXPECT_EQ(ToString(array), "s32[2,<=3](2,2) {\n  { 1, 2 },\n  { 4, 5 }\n}");
}

TEST(LiteralTest, PaddedArrayIsShortOnlyUntilItChanges) {
  const Shape shape = Shape::Array(ElementType::kS32, {3});
  Literal array = Literal::ZeroPadded(Literal::IntScalar(ElementType::kS32, 5), shape);
  const auto text = [](const Literal& literal) {
    Output out;
    PrintConstantExactly(literal, out);
    return out.Take();
  };
  EXPECT_EQ(text(array), "5");
  EXPECT_EQ(text(array.WithShape(Shape::Array(ElementType::kS16, {6}))), "{5, 0, 0, 0, 0, 0}");
  array.SetInt(2, 7);
  EXPECT_EQ(text(array), "{5, 0, 7}");
}

TEST(LiteralTest, KnowsWhatTextCanHold) {
  const auto c64 = [](uint32_t real, uint32_t imaginary) {
    Literal scalar = Literal::Zeros(Shape::Scalar(ElementType::kC64));
    scalar.SetBits(0, real);
    scalar.SetBits(1, imaginary);
    return scalar;
  };
  constexpr uint32_t kQuietNan = 0x7fc00005;
  constexpr uint32_t kSignalingNan = 0x7f800005;
  EXPECT_TRUE(TextCanHold(Literal::Scalar(ElementType::kF32, -0.0)));
  EXPECT_TRUE(TextCanHold(c64(0, kQuietNan)));
  EXPECT_TRUE(TextCanHold(c64(kSignalingNan, kSignalingNan)));
  EXPECT_FALSE(TextCanHold(c64(0, kSignalingNan)));
  EXPECT_FALSE(TextCanHold(Literal::Tuple({c64(0, 0), c64(kQuietNan, 0)})));
  EXPECT_FALSE(TextCanHold(Literal::Zeros(Shape::Token())));
  EXPECT_FALSE(TextCanHold(Literal::Zeros(Shape::Array(ElementType::kS32, {3}, 1))));
  EXPECT_FALSE(TextCanHold(Literal::Unknown(Shape::Array(ElementType::kS32, {3}))));
}

}  // namespace
}  // namespace hlo
