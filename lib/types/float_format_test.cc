#include "lib/types/float_format.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

namespace hlo {
namespace {

std::vector<ElementType> FloatTypesUpTo(int bits) {
  std::vector<ElementType> types;
  for (const ElementTypeInfo& info : kElementTypes) {
    if (IsFloat(info.type) && info.bits <= bits) types.push_back(info.type);
  }
  return types;
}

double RoundedTo(ElementType type, double value) {
  return DecodeFloat(type, EncodeFloat(type, value));
}

TEST(FloatFormatTest, EveryPatternOfTheNarrowTypesSurvivesDouble) {
  for (const ElementType type : FloatTypesUpTo(16)) {
    for (uint64_t bits = 0; bits >> BitWidth(type) == 0; ++bits) {
      const double value = DecodeFloat(type, bits);
      if (std::isnan(value)) {
        ASSERT_TRUE(std::isnan(RoundedTo(type, value))) << NameOf(type);
        ASSERT_EQ(std::signbit(RoundedTo(type, value)), std::signbit(value)) << NameOf(type);
      } else {
        ASSERT_EQ(EncodeFloat(type, value), bits) << NameOf(type);
      }
    }
  }
}

TEST(FloatFormatTest, RoundsToNearestWithTiesToEven) {
  for (const ElementType type : FloatTypesUpTo(16)) {
    if (type == ElementType::kF8E8M0FNU) continue;
    for (uint64_t bits = 0; DecodeFloat(type, bits) < LargestFinite(type); ++bits) {
      const auto tie =
          static_cast<float>((DecodeFloat(type, bits) + DecodeFloat(type, bits + 1)) / 2);
      ASSERT_EQ(EncodeFloat(type, std::nextafter(tie, 0.0F)), bits) << NameOf(type);
      ASSERT_EQ(EncodeFloat(type, tie), bits + bits % 2) << NameOf(type);
      ASSERT_EQ(EncodeFloat(type, std::nextafter(tie, HUGE_VALF)), bits + 1) << NameOf(type);
    }
  }
}

TEST(FloatFormatTest, HasEachTypesRange) {
  using enum ElementType;
  const struct {
    ElementType type;
    double largest;
    double least;
  } ranges[] = {
      {kF16, 65504, 0x1p-24},        {kBF16, 0xffp120, 0x1p-133}, {kF32, 0xffffffp104, 0x1p-149},
      {kF8E5M2, 57344, 0x1p-16},     {kF8E4M3, 240, 0x1p-9},      {kF8E3M4, 15.5, 0x1p-6},
      {kF8E4M3FN, 448, 0x1p-9},      {kF8E4M3FNUZ, 240, 0x1p-10}, {kF8E4M3B11FNUZ, 30, 0x1p-13},
      {kF8E5M2FNUZ, 57344, 0x1p-17}, {kF6E3M2FN, 28, 0x1p-4},     {kF6E2M3FN, 7.5, 0x1p-3},
      {kF4E2M1FN, 6, 0.5},
  };
  for (const auto& range : ranges) {
    EXPECT_EQ(LargestFinite(range.type), range.largest) << NameOf(range.type);
    EXPECT_EQ(DecodeFloat(range.type, 1), range.least) << NameOf(range.type);
  }
  EXPECT_EQ(LargestFinite(kF64), std::numeric_limits<double>::max());
}

TEST(FloatFormatTest, JudgesOverflowAfterRounding) {
  EXPECT_EQ(RoundedTo(ElementType::kF8E4M3FN, 464), 448);
  EXPECT_TRUE(std::isnan(RoundedTo(ElementType::kF8E4M3FN, 465)));
  EXPECT_EQ(RoundedTo(ElementType::kF8E4M3, 247), 240);
  EXPECT_EQ(RoundedTo(ElementType::kF8E4M3, -248), -HUGE_VAL);
  EXPECT_EQ(EncodeFloat(ElementType::kF8E5M2FNUZ, HUGE_VAL), 0x80);
  EXPECT_EQ(RoundedTo(ElementType::kF4E2M1FN, -HUGE_VAL), -6);
}

TEST(FloatFormatTest, SixteenBitTypesRoundThroughF32) {
  EXPECT_EQ(RoundedTo(ElementType::kBF16, 1.00390625000001), 1);
  EXPECT_EQ(RoundedTo(ElementType::kF8E4M3, 1.06250000000001), 1.125);
}

TEST(FloatFormatTest, E8M0HoldsOnlyPowersOfTwo) {
  constexpr ElementType kType = ElementType::kF8E8M0FNU;
  EXPECT_EQ(RoundedTo(kType, 1.5), 2);
  EXPECT_EQ(RoundedTo(kType, 3), 4);
  EXPECT_EQ(RoundedTo(kType, 1e-300), 0x1p-127);
  EXPECT_EQ(LargestFinite(kType), 0x1p127);
  EXPECT_EQ(EncodeFloat(kType, 0), 0xff);
  EXPECT_EQ(EncodeFloat(kType, -1), 0xff);
}

TEST(FloatFormatTest, WiderTypePrefersRangeToPrecision) {
  using enum ElementType;
  EXPECT_EQ(WiderType(kF16, kBF16), kBF16);
  EXPECT_EQ(WiderType(kF32, kBF16), kF32);
  EXPECT_EQ(WiderType(kF64, kC64), kC64);
  EXPECT_EQ(WiderType(kS64, kF16), kF16);
  EXPECT_EQ(WiderType(kU32, kS32), kS32);
  EXPECT_EQ(WiderType(kS8, kU16), kU16);
}

TEST(FloatFormatTest, LosslessMeansThatEveryValueSurvives) {
  for (const ElementType from : FloatTypesUpTo(16)) {
    for (const ElementType to : FloatTypesUpTo(64)) {
      bool survives = true;
      // The odd step thins out the 16-bit types.
      for (uint64_t bits = 0; bits >> BitWidth(from) == 0; bits += BitWidth(from) > 8 ? 31 : 1) {
        const double value = DecodeFloat(from, bits);
        const double after = RoundedTo(to, value);
        survives &= std::isnan(value)
                        ? std::isnan(after)
                        : after == value && std::signbit(after) == std::signbit(value);
      }
      EXPECT_EQ(ConversionIsLossless(from, to), survives) << NameOf(from) << " " << NameOf(to);
    }
  }
}

TEST(FloatFormatTest, LosslessConversionsOfIntegersAndComplexNumbers) {
  using enum ElementType;
  EXPECT_TRUE(ConversionIsLossless(kU8, kS16));
  EXPECT_TRUE(ConversionIsLossless(kU8, kBF16));
  EXPECT_TRUE(ConversionIsLossless(kS32, kC128));
  EXPECT_TRUE(ConversionIsLossless(kPred, kF4E2M1FN));
  EXPECT_FALSE(ConversionIsLossless(kU8, kS8));
  EXPECT_FALSE(ConversionIsLossless(kS8, kU64));
  EXPECT_FALSE(ConversionIsLossless(kS32, kF32));
  EXPECT_FALSE(ConversionIsLossless(kS4, kF6E2M3FN));
  EXPECT_FALSE(ConversionIsLossless(kPred, kS1));
  EXPECT_FALSE(ConversionIsLossless(kPred, kF8E8M0FNU));
  EXPECT_FALSE(ConversionIsLossless(kC64, kF64));
}

}  // namespace
}  // namespace hlo
