#include "lib/types/float_text.h"

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

#include "lib/types/float_format.h"

namespace hlo {
namespace {

std::string FloatText(ElementType type, uint64_t bits) {
  Output out;
  PrintFloat(type, bits, out);
  return out.Take();
}

std::string PercentG(double value, int digits) {
  std::array<char, 40> text;
  std::snprintf(text.data(), text.size(), "%.*g", digits, value);
  return text.data();
}

std::string ExpectedF32Text(float value) {
  const std::string brief = PercentG(value, 6);
  return std::strtof(brief.c_str(), nullptr) == value ? brief : PercentG(value, 9);
}

TEST(FloatTextTest, NarrowTypesMatchPrintf) {
  using enum ElementType;
  for (const auto& [type, digits] : {std::pair(kF16, 5),
                                     {kBF16, 4},
                                     {kF8E5M2, 2},
                                     {kF8E4M3, 3},
                                     {kF8E3M4, 3},
                                     {kF8E4M3FN, 3},
                                     {kF8E8M0FNU, 2},
                                     {kF6E3M2FN, 2},
                                     {kF6E2M3FN, 3},
                                     {kF4E2M1FN, 2}}) {
    for (uint64_t bits = 0; bits >> BitWidth(type) == 0; ++bits) {
      const double value = DecodeFloat(type, bits);
      if (std::isnan(value)) continue;
      ASSERT_EQ(FloatText(type, bits), PercentG(value, digits));
    }
  }
}

TEST(FloatTextTest, F32MatchesPrintfOverItsRange) {
  for (uint32_t bits = 0; bits < 0x7f800000; bits += 40009) {
    ASSERT_EQ(FloatText(ElementType::kF32, bits), ExpectedF32Text(std::bit_cast<float>(bits)));
  }
}

TEST(FloatTextTest, F32MatchesPrintfAroundShortDecimals) {
  for (int power = -45; power < 33; ++power) {
    for (const double digits : {1.0, 15.0, 123456.0, 999999.0, 999999.5, 100000.5}) {
      const auto near = std::bit_cast<uint32_t>(static_cast<float>(digits * std::pow(10, power)));
      for (const uint32_t bits : {near - 1, near, near + 1}) {
        ASSERT_EQ(FloatText(ElementType::kF32, bits), ExpectedF32Text(std::bit_cast<float>(bits)));
      }
    }
  }
}

TEST(FloatTextTest, NanShowsItsSignAndPayload) {
  EXPECT_EQ(FloatText(ElementType::kF32, 0x7fc00000), "nan");
  EXPECT_EQ(FloatText(ElementType::kF32, 0xff8000ab), "-nan(0xab)");
  EXPECT_EQ(FloatText(ElementType::kF16, 0x7e01), "nan(0x201)");
  EXPECT_EQ(FloatText(ElementType::kF8E4M3FN, 0x7f), "nan");
  EXPECT_EQ(FloatText(ElementType::kF8E4M3FNUZ, 0x80), "-nan");
}

}  // namespace
}  // namespace hlo
