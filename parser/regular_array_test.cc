// The fast ways through a large literal agree with the plain ones, on any number of threads.

#include <cmath>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/types/literal_text.h"
#include "parser/literal_parser.h"
#include "parser/reprint_for_tests.h"

namespace hlo {
namespace {

using ::testing::HasSubstr;

Literal RandomArray(ElementType type, absl::Span<const int64_t> sizes) {
  std::mt19937 random;
  Literal array = Literal::Zeros(Shape::Array(type, sizes));
  for (int64_t i = 0; i < array.shape().element_count(); ++i) {
    const double value = static_cast<int32_t>(random());
    array.SetDouble(i, std::ldexp(value, -static_cast<int>(16 + random() % 32)));
  }
  return array;
}

std::string ExactText(const Literal& array, int threads) {
  Output out;
  PrintConstantExactly(array, out, threads);
  return out.Take();
}

// The array as it prints, or the error.
std::string ReprintArray(std::string_view text, const Shape& shape, int threads) {
  return Reprint(text, [&](Scanner& in, Output& out) {
    in.set_threads(threads);
    PrintConstantExactly(ReadLiteral(in, shape), out);
  });
}

// Not EXPECT_EQ in these, whose diff of texts this long would not end.

TEST(RegularArray, ThreadsGiveTheSameText) {
  for (const Literal& array :
       {RandomArray(ElementType::kF32, {17000}), RandomArray(ElementType::kF64, {2, 9, 1, 1000}),
        RandomArray(ElementType::kS8, {2, 110000}), RandomArray(ElementType::kPred, {17000, 1})}) {
    const std::string text = ExactText(array, 1);
    EXPECT_TRUE(ExactText(array, 3) == text) << ToString(array.shape());
    EXPECT_TRUE(ReprintArray(text, array.shape(), 3) == text) << ToString(array.shape());
  }
}

TEST(RegularArray, TablesSpellEachPatternAsAScalarIs) {
  for (const ElementTypeInfo& info : kElementTypes) {
    if (!(IsFloat(info.type) || IsInteger(info.type)) || (info.bits != 8 && info.bits != 16))
      continue;
    Literal all = Literal::Zeros(Shape::Array(info.type, {1 << info.bits}));
    Output expected;
    for (int64_t i = 0; i < all.shape().element_count(); ++i) {
      all.SetBits(i, i);
      expected << (i == 0 ? "{" : ", ");
      PrintElement(all, i, expected, Fidelity::kExact);
    }
    expected << '}';
    EXPECT_TRUE(ExactText(all, 1) == expected.text()) << info.name;
  }
}

TEST(RegularArray, CommasThatSeparateNothingDoNotMisleadTheCuts) {
  const Literal array = RandomArray(ElementType::kS32, {170, 100});
  const std::string text = ExactText(array, 1);
  for (const char* between_rows : {"} /* 1, 2 */, {", "},, {", "} {"}) {
    const std::string odd = absl::StrReplaceAll(text, {{"}, {", between_rows}});
    EXPECT_TRUE(ReprintArray(odd, array.shape(), 3) == text) << between_rows;
  }
}

TEST(RegularArray, ReadsEachNumberAsAShortArrayDoes) {
  constexpr int kCount = 16;
  for (const ElementTypeInfo& info : kElementTypes) {
    if (!IsArrayType(info.type) || IsComplex(info.type)) continue;
    for (const std::string_view number : {"0",
                                          "-0",
                                          "-1",
                                          "007",
                                          "8",
                                          "-9",
                                          "128",
                                          "-129",
                                          "256",
                                          "65520",
                                          "2147483648",
                                          "4294967296",
                                          "9223372036854775808",
                                          "99999999999999999999",
                                          "1.",
                                          "-.5",
                                          "1e",
                                          "1e-999",
                                          "1e39",
                                          "1e999",
                                          "0x1",
                                          "-inf",
                                          "nan(0x1)",
                                          "true"}) {
      const auto read = [&](int count) {
        const std::string text = StrCat('{', StrJoin(std::vector(count, number), ","), '}');
        return Reprint(text, [&](Scanner& in, Output& out) {
          out << ReadLiteral(in, Shape::Array(info.type, {count})).GetBits(count - 1);
        });
      };
      EXPECT_EQ(read(kCount), read(1)) << info.name << ' ' << number;
    }
  }
}

TEST(RegularArray, ReportsTheFirstFault) {
  const Shape shape = Shape::Array(ElementType::kS8, {20000});
  const std::string half = StrJoin(std::vector(9999, 100), ", ");
  EXPECT_THAT(ReprintArray(StrCat('{', half, ", 200, ", half, ", 300}"), shape, 3),
              HasSubstr("error at 49996: value 200 is out of range"));
  EXPECT_THAT(ReprintArray(StrCat('{', half, ", ", half, '}'), shape, 3),
              HasSubstr("but found 19998"));
}

}  // namespace
}  // namespace hlo
