#include "passes/calls/defuser.h"

#include <string>

#include "lib/rewrite/rewrite_test.h"

namespace hlo {
namespace {

using DefuserTest = RewriteTest;

TEST_F(DefuserTest, DeepNestingIsCopiedOnce) {
  constexpr int kDepth = 3000;
  std::string text = "level0 { ROOT p = f32[] parameter(0) }\n";
  for (int level = 1; level <= kDepth; ++level) {
    text += StrCat(level == kDepth ? "ENTRY " : "", "level", level, " { p = f32[] parameter(0) ",
                   "f = f32[] fusion(p), kind=kLoop, calls=level", level - 1,
                   " ROOT n = f32[] negate(f) }\n");
  }
  Load(text);
  EXPECT_EQ(RunDefuser(module()), PassResult(true));
  EXPECT_EQ(module().instruction_count(), kDepth + 1);
  // Each copy uses up a number.
  EXPECT_EQ(module().UniqueName("n"), StrCat("n.", 2 * kDepth - 1));
  EXPECT_EQ(RunDefuser(module()), PassResult(false));
}

// Each merge would make all the later parameters anew.
TEST_F(DefuserTest, AVeryWideFusionKeepsRepeatedOperands) {
  constexpr int kWidth = 300;
  std::string text;
  std::string wide = "wide { t0 = f32[] constant(0)\n";
  std::string entry = "ENTRY e { x = f32[] parameter(0)\n";
  std::string operands;
  for (int i = 0; i < kWidth; ++i) {
    text += StrCat("same", i, " { ROOT p = f32[] parameter(0) }\n");
    wide += StrCat("q", i, " = f32[] parameter(", i, ") t", i + 1, " = add(t", i, ", q", i, ")\n");
    entry += StrCat("y", i, " = f32[] fusion(x), kind=kLoop, calls=same", i, "\n");
    operands += StrCat(i == 0 ? "y" : ", y", i);
  }
  Load(StrCat(text, wide, "}\n", entry, "w = f32[] fusion(", operands,
              "), kind=kLoop, calls=wide }"));
  EXPECT_EQ(RunDefuser(module()), PassResult(true));
  EXPECT_EQ(Find("x")->user_count(), kWidth);
  EXPECT_EQ(module().UniqueName("param_1"), "param_1");
}

}  // namespace
}  // namespace hlo
