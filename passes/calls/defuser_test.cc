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

}  // namespace
}  // namespace hlo
