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

TEST_F(CallInlinerTest, NestedControlEdgesDoNotPileUp) {
  constexpr int kDepth = 200;
  std::string text = "level0 { p = f32[] parameter(0) ROOT last = f32[] negate(p) }\n";
  for (int level = 1; level <= kDepth; ++level) {
    text += StrCat(level == kDepth ? "ENTRY " : "", "level", level, " { p = f32[] parameter(0) ",
                   "first = f32[] abs(p) ROOT c = f32[] call(p), to_apply=level", level - 1,
                   ", control-predecessors={first} }\n");
  }
  Load(text);
  EXPECT_EQ(RunCallInliner(module()), PassResult(true));
  // Only control edges join them, and each still waits for the one from the next level out.
  int chain = 0;
  for (const Instruction* at = module().entry()->root(); !at->control_predecessors().empty();
       at = at->control_predecessors().front()) {
    EXPECT_LE(at->control_predecessors().size(), 64);
    ++chain;
  }
  EXPECT_EQ(chain, kDepth);
}

TEST_F(CallInlinerTest, RevisitsASharedLoopBodyWithinABudget) {
  constexpr int kSize = 1200;  // Of the body, and the number of calls.
  std::string body = "body { v0 = f32[] parameter(0)\n";
  std::string entry = "ENTRY e { x0 = f32[] parameter(0)\n";
  for (int i = 1; i <= kSize; ++i) {
    body += StrCat("v", i, " = f32[] negate(v", i - 1, ")\n");
    entry += StrCat("x", i, " = f32[] call(x", i - 1, "), to_apply=loop, metadata={op_name=\"",
                    i == kSize ? "late"
                    : i == 1   ? "first"
                               : "next",
                    "\"}\n");
  }
  Load(StrCat(body, R"(}
    never { s = f32[] parameter(0) ROOT no = pred[] constant(false) }
    loop { p = f32[] parameter(0) ROOT w = f32[] while(p), condition=never, body=body }
    )",
              entry, "}"));
  EXPECT_EQ(RunCallInliner(module()), PassResult(true));
  EXPECT_EQ(Find("v1")->op_name(), "next/first");
  EXPECT_EQ(module().entry()->root()->op_name(), "late");
}

}  // namespace
}  // namespace hlo
