#include "parser/literal_parser.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "lib/types/literal_text.h"
#include "parser/reprint_for_tests.h"
#include "parser/shape_parser.h"

namespace hlo {
namespace {

using ::testing::HasSubstr;

// `text` is a shape, an equals sign and a value.
std::string ReprintConstant(std::string_view text) {
  return Reprint(text, [](Scanner& in, Output& out) {
    const Shape shape = ReadShape(in);
    in.Expect('=');
    PrintConstant(ReadLiteral(in, shape), out);
  });
}

std::string ReprintResult(std::string_view text) {
  return Reprint(text, [](Scanner& in, Output& out) { out << ReadShapedLiteral(in); });
}

TEST(LiteralParserTest, EveryNarrowFloatReadsBackWithItsBits) {
  for (const ElementTypeInfo& info : kElementTypes) {
    if (!IsFloat(info.type) || info.bits > 16) continue;
    // XLA's text for the least f8e8m0fnu, 5.9e-39, rounds up to the next one.
    const int64_t first = info.type == ElementType::kF8E8M0FNU ? 1 : 0;
    Literal all = Literal::Zeros(Shape::Array(info.type, {(1 << info.bits) - first}));
    for (int64_t i = 0; i < all.shape().element_count(); ++i) all.SetBits(i, first + i);
    const auto compare = [&](Scanner& in, Output& out) {
      out << ReadShapedLiteral(in).IsIdentical(all);
    };
    EXPECT_EQ(Reprint(ToString(all), compare), "true") << info.name;
  }
}

TEST(LiteralParserTest, ExtremeValuesReadBack) {
  for (const std::string_view text :
       {"f32[3] {3.40282347e+38, 1.4013e-45, -0}", "c64[] (3.40282347e+38, -3.40282347e+38)",
        "f64[2] {1.7976931348623157e+308, 4.94065645841247e-324}", "u64[] 18446744073709551615",
        "s64[] -9223372036854775808", "f64[] -nan(0xfffffffffffff)"}) {
    EXPECT_EQ(ReprintResult(text), text);
  }
}

TEST(LiteralParserTest, ReadsPrintedResults) {
  for (const std::string_view text :
       {"s32[2] {1, 2}", "s32[1] {0}", "s32[0] {}", "pred[2] {1, 0}", "token", "(\n\n)",
        "s32[<=4](2) {1, 2}", "s32[2,<=3](2,1) {\n  {1},\n  {2}\n}",
        "(\ns32[1] {5},\n(\ntoken,\nc64[] (1, 2)\n),\nf32[1,1] {\n  {2}\n}\n)"}) {
    EXPECT_EQ(ReprintResult(text), text);
  }
  EXPECT_EQ(ReprintResult("s32[2] {0} {1, 2}"), "s32[2] {1, 2}");
  EXPECT_THAT(ReprintResult("s32[<=1](2) {1, 2}"), HasSubstr("sizes {2} do not fit s32[<=1]"));
}

TEST(LiteralParserTest, SizesInTheTextCostNoMemory) {
  EXPECT_EQ(ReprintConstant("f32[1000000000000] = {...}"), "{...}");
  EXPECT_EQ(ReprintConstant("f32[1000000000000,0] = {...}"), "{...}");
  EXPECT_EQ(ReprintConstant("f32[0,1000000000000] = {}"), "{  }");
  EXPECT_THAT(ReprintConstant("f32[1000000000000] = {1}"), HasSubstr("but found 1"));
  EXPECT_THAT(ReprintConstant("f32[4611686018427387904,4,1] = {{{1}}}"), HasSubstr("overflows"));
  EXPECT_THAT(ReprintConstant("f32[1000000000] = 1"), HasSubstr("limit of 268435456 bytes"));
}

TEST(LiteralParserTest, ElidedDataIsUnknownUnlessThereIsNone) {
  EXPECT_EQ(ReprintConstant("s32[3] = {...}"), "{...}");
  EXPECT_EQ(ReprintConstant("(s32[3], s32[]) = ({...}, 1)"), "( {...}, 1 )");
  EXPECT_EQ(ReprintConstant("s32[2,0] = {...}"), "{ {}, {} }");
  EXPECT_THAT(ReprintConstant("(s32[], s32[]) = {...}"), HasSubstr("--xla_dump_large_constants"));
}

TEST(LiteralParserTest, PointsAtTheElementAtFault) {
  EXPECT_EQ(ReprintConstant("s4[2] = {7, 8}"),
            "error at 12: value 8 is out of range for s4, which holds -8 to 7");
  EXPECT_EQ(ReprintConstant("s32[2,1] = {{1}, {2, 3}}"),
            "error at 21: expected 1 element in dimension 1 of s32[2,1], but found more");
}

TEST(LiteralParserTest, RefusesWhatDoesNotFitTheShape) {
  const struct {
    std::string_view text;
    std::string_view message;
  } cases[] = {
      {"s32[] = 1.0", "expected an integer"},
      {"s32[] = true", "expected an integer"},
      {"u8[] = -1", "out of range"},
      {"f16[] = 65520", "out of range"},
      {"f8e8m0fnu[] = 0", "positive values"},
      {"c64[] = (3.4028235e38, 0)", "out of range"},
      {"c64[] = 1", "(real, imaginary)"},
      {"f16[] = nan(0x400)", "10 fraction bits"},
      {"f8e4m3fn[] = nan(0x1)", "cannot have a payload"},
      {"f32[] = {1}", "without braces"},
      {"f32[0] = 1", "without elements"},
      {"f32[1,1] = {1}", "'{' to open dimension 1"},
      {"f32[?] = {1}", "cannot have the shape f32[?]"},
      {"token[] = 1", "cannot have the shape token[]"},
      {"(s32[]) = (1, 2)", "to close a tuple of 1"},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(ReprintConstant(text), HasSubstr(std::string(message))) << text;
  }
}

}  // namespace
}  // namespace hlo
