#include "lib/eval/npy.h"

#include <string>
#include <string_view>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/eval/random_literal.h"
#include "lib/types/literal_text.h"

namespace hlo {
namespace {

using namespace std::string_view_literals;

std::string NpyWith(std::string_view dtype, std::string_view order, std::string_view sizes,
                    std::string_view data) {
  const std::string header =
      StrCat("{'descr': '", dtype, "', 'fortran_order': ", order, ", 'shape': ", sizes, ", }\n");
  return StrCat("\x93NUMPY\1\0"sv, static_cast<char>(header.size()), '\0', header, data);
}

std::string Decoded(std::string_view contents, Shape shape) {
  const absl::StatusOr<Literal> value = DecodeNpy(contents, shape);
  return value.ok() ? ToString(*value) : std::string(MessageOf(value.status()));
}

TEST(NpyTest, WritesWhatNumpyWrites) {
  Literal array = Literal::Zeros(Shape::Array(ElementType::kS16, {2}));
  array.SetInt(1, 258);
  const std::string_view header = "{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }";
  EXPECT_EQ(EncodeNpy(array), StrCat("\x93NUMPY\1\0v\0"sv, header,
                                     std::string(117 - header.size(), ' '), "\n\0\0\2\1"sv));
}

TEST(NpyTest, EveryTypeComesBack) {
  for (const ElementTypeInfo& info : kElementTypes) {
    if (!IsArrayType(info.type)) continue;
    const Literal array = RandomLiteral(Shape::Array(info.type, {3, 2}), 1);
    EXPECT_EQ(Decoded(EncodeNpy(array), array.shape()), ToString(array));
  }
}

TEST(NpyTest, ReadsOtherOrdersRawBitsAndSmallerSizes) {
  EXPECT_EQ(Decoded(NpyWith(">i2", "True", "(2, 2)", "\0\1\0\2\0\3\0\4"sv),
                    Shape::Array(ElementType::kS16, {2, 2})),
            "s16[2,2] {\n  { 1, 3 },\n  { 2, 4 }\n}");
  EXPECT_EQ(Decoded(NpyWith("<V2", "False", "()", "\xc0\x3f"), Shape::Scalar(ElementType::kBF16)),
            "bf16[] 1.5");
  EXPECT_EQ(Decoded(NpyWith("<f1", "False", "()", ">"), Shape::Scalar(ElementType::kF8E5M2)),
            "f8e5m2[] 1.5");
  EXPECT_EQ(
      Decoded(NpyWith("|u1", "False", "(2,)", "\1\2"), Shape::Array(ElementType::kU8, {4}, 1)),
      "u8[<=4](2) {1, 2}");
}

TEST(NpyTest, SaysWhatIsWrong) {
  const Shape shape = Shape::Array(ElementType::kU8, {2});
  const auto expect = [&](std::string_view contents, std::string_view message) {
    EXPECT_THAT(Decoded(contents, shape), ::testing::HasSubstr(std::string(message)));
  };
  expect(NpyWith("|u1", "False", "(3,)", "abc"), "sizes [3], but u8[2] is needed");
  expect(NpyWith("<f8", "False", "(2,)", "ab"), "type \"<f8\", but u8 needs");
  expect(NpyWith("|u1", "False", "(2,)", "a"), "1 bytes of data, but its header promises 2");
  expect(NpyWith("|u1", "False", "(-2,)", "ab"), "does not describe a plain array");
  const std::string whole = NpyWith("|u1", "False", "(2,)", "ab");
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_FALSE(DecodeNpy(whole.substr(0, size), shape).ok());
  }
}

}  // namespace
}  // namespace hlo
