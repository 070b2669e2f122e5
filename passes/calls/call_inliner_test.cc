#include "passes/calls/call_inliner.h"

#include <string>
#include <string_view>

#include "lib/rewrite/rewrite_test.h"

namespace hlo {
namespace {

using CallInlinerTest = RewriteTest;

constexpr std::string_view kLeafAndBranch = R"(
  leaf { p = f32[] parameter(0) ROOT n = f32[] negate(p) }
  branch { q = f32[] parameter(0) ROOT inner = f32[] call(q), to_apply=leaf }
  uncalled { ROOT u = f32[] parameter(0) }
  ENTRY e {
    x = f32[] parameter(0)
    direct = f32[] call(x), to_apply=leaf
    marked = f32[] call(direct), to_apply=leaf, frontend_attributes={inlineable="false"}
    ROOT outer = f32[] call(marked), to_apply=branch
  })";

// Each level calls the one below `calls` times in a row, and then negates.
std::string NestedCalls(int depth, int calls) {
  std::string text = "level0 { ROOT v0 = f32[] parameter(0) }\n";
  for (int level = 1; level <= depth; ++level) {
    text += StrCat(level == depth ? "ENTRY " : "", "level", level, " { v0 = f32[] parameter(0)\n");
    for (int i = 0; i < calls; ++i) {
      text += StrCat("v", i + 1, " = f32[] call(v", i, "), to_apply=level", level - 1, "\n");
    }
    text += StrCat("ROOT n = f32[] negate(v", calls, ") }\n");
  }
  return text;
}

TEST_F(CallInlinerTest, MayInlineHeedsAttributesAndOptions) {
  Load(kLeafAndBranch);
  EXPECT_TRUE(MayInline(*Find("direct")));
  EXPECT_FALSE(MayInline(*Find("marked")));
  EXPECT_FALSE(MayInline(*Find("x")));
  EXPECT_FALSE(MayInline(*Find("direct"), {.single_call_site = true}));
  EXPECT_TRUE(MayInline(*Find("outer"), {.single_call_site = true}));
  EXPECT_FALSE(MayInline(*Find("outer"), {.only = "leaf"}));
}

TEST_F(CallInlinerTest, ShouldInlineSeesTheCallGraph) {
  Load(kLeafAndBranch);
  std::vector<std::string_view> asked;
  const auto calls_a_leaf = [&](const CallGraph& graph, const Instruction& call) {
    asked.push_back(call.name());
    EXPECT_THAT(NamesOf(graph.CallersOf(*Find("n")->parent())),
                testing::ElementsAre("inner", "direct", "marked"));
    EXPECT_EQ(graph.CalleesOf(*module().entry()).size(), 2);
    EXPECT_TRUE(graph.IsReachable(*call.callee()));
    EXPECT_FALSE(graph.IsReachable(*Find("u")->parent()));
    return graph.CalleesOf(*call.callee()).empty();
  };
  EXPECT_EQ(RunCallInliner(module(), {}, {.should_inline = calls_a_leaf}), PassResult(true));
  EXPECT_THAT(asked, testing::ElementsAre("inner", "direct", "outer"));
  EXPECT_EQ(Find("inner"), nullptr);
  EXPECT_EQ(Find("direct"), nullptr);
  EXPECT_NE(Find("outer"), nullptr);
}

TEST_F(CallInlinerTest, LimitCountsCopiedFusedComputations) {
  Load(R"(
    fused { p = f32[] parameter(0) ROOT n = f32[] negate(p) }
    callee { q = f32[] parameter(0) ROOT f = f32[] fusion(q), kind=kLoop, calls=fused }
    ENTRY e { x = f32[] parameter(0) ROOT c = f32[] call(x), to_apply=callee })");
  EXPECT_FALSE(RunCallInliner(module(), {}, {.max_instructions = 2}).ok());
  EXPECT_EQ(RunCallInliner(module(), {}, {.max_instructions = 3}), PassResult(true));
}

TEST_F(CallInlinerTest, RefusesExponentialGrowthUntouched) {
  Load(NestedCalls(100, 2));
  const std::string before = ToString(module());
  EXPECT_THAT(RunCallInliner(module()).status().ToString(),
              testing::HasSubstr("at least 9223372036854775807 instructions"));
  EXPECT_EQ(ToString(module()), before);
}

TEST_F(CallInlinerTest, DeepNestingTakesLinearWork) {
  constexpr int kDepth = 3000;
  Load("HloModule m, is_scheduled=true\n" + NestedCalls(kDepth, 1));
  EXPECT_EQ(RunCallInliner(module(), {}, {.max_instructions = int64_t{2} * kDepth}),
            PassResult(true));
  EXPECT_EQ(module().instruction_count(), kDepth + 1);
}

}  // namespace
}  // namespace hlo
