#include "lib/rewrite/inline.h"

#include "lib/rewrite/rewrite_test.h"

namespace hlo {
namespace {

using InlineCallTest = RewriteTest;

constexpr std::string_view kOneMarkedCall = R"(
  callee {
    p = f32[] parameter(0)
    dead = f32[] abs(p)
    ROOT n = f32[] negate(p)
  }
  ENTRY e {
    x = f32[] parameter(0)
    ROOT c = f32[] call(x), to_apply=callee, frontend_attributes={inlineable="false"}
  })";

TEST_F(InlineCallTest, MapsEveryInstructionAndLeavesTheCallee) {
  Load(kOneMarkedCall);
  const absl::StatusOr<InlinedInstructions> copies = InlineCall(*Find("c"));
  ASSERT_EQ(copies.status(), absl::OkStatus());
  EXPECT_EQ(*copies, (InlinedInstructions{{Find("p"), Find("x")},
                                          {Find("dead"), Find("dead.1")},
                                          {Find("n"), module().entry()->root()}}));
  EXPECT_EQ(Find("c"), nullptr);
  EXPECT_EQ(module().FindComputation("callee")->instruction_count(), 3);
}

TEST_F(InlineCallTest, RefusesWhatIsNotALiveCall) {
  Load(kOneMarkedCall);
  EXPECT_THAT(InlineCall(*Find("n")).status().ToString(), testing::HasSubstr("'n' is negate"));
  Instruction& call = *Find("c");
  ASSERT_TRUE(InlineCall(call).ok());
  EXPECT_THAT(InlineCall(call).status().ToString(), testing::HasSubstr("has been removed"));
}

// Of the two calls, only the second can use up the callee.
TEST_F(InlineCallTest, ConsumingGivesTheSameGraphAsCopying) {
  const auto inline_both = [this](bool consume) {
    Load(R"(
      callee {
        p = f32[] parameter(0)
        q = f32[] parameter(1)
        late = f32[] negate(q), metadata={op_name="late"}
        early = f32[] add(p, q)
        dead = f32[] abs(early)
        square = f32[] multiply(early, early)
        ROOT r = f32[] subtract(square, late)
      }
      ENTRY e {
        x = f32[] parameter(0)
        first = f32[] call(x, x), to_apply=callee, metadata={op_name="first"}
        second = f32[] call(first, first), to_apply=callee, metadata={op_name="second"}
        ROOT t = (f32[], f32[]) tuple(second, first)
      })");
    Inliner inliner(module());
    for (const std::string_view name : {"first", "second"}) {
      EXPECT_NE(module().FindComputation("callee"), nullptr);
      Rewriter rewriter = RewriterAt(name);
      if (consume) {
        inliner.InlineAndConsume(*Find(name), rewriter);
      } else {
        inliner.Inline(*Find(name), rewriter, [](const Instruction&, Instruction*) {});
      }
    }
    EXPECT_EQ(module().FindComputation("callee") == nullptr, consume);
    std::vector<std::string> lines;
    for (const Instruction* i : module().entry()->instructions()) {
      lines.push_back(StrCat(ToString(*i), " used by ", StrJoin(NamesOf(i->users()), " ")));
    }
    return lines;
  };
  const std::vector<std::string> copied = inline_both(/*consume=*/false);
  EXPECT_EQ(inline_both(/*consume=*/true), copied);
}

// A fused computation is cloned and a loop's body changes in place, both before the end.
TEST_F(InlineCallTest, MetadataIsTheSameWhenItIsMadeAtTheEnd) {
  const auto inline_all = [this](MetadataTiming timing) {
    Load(R"(
      leaf {
        a = f32[] parameter(0)
        ROOT b = f32[] negate(a), metadata={op_name="negate"}
      }
      fused {
        c = f32[] parameter(0)
        ROOT in_fusion = f32[] call(c), to_apply=leaf, metadata={op_name="fused"}
      }
      never {
        d = f32[] parameter(0)
        ROOT no = pred[] constant(false)
      }
      body {
        e = f32[] parameter(0)
        ROOT in_loop = f32[] call(e), to_apply=leaf, metadata={op_name="body"}
      }
      middle {
        f = f32[] parameter(0)
        g = f32[] fusion(f), kind=kLoop, calls=fused
        ROOT h = f32[] while(g), condition=never, body=body
      }
      ENTRY main {
        x = f32[] parameter(0)
        ROOT outer = f32[] call(x), to_apply=middle, metadata={op_name="outer"}
      })");
    {
      Inliner inliner(module(), timing);
      for (const std::string_view name : {"in_fusion", "in_loop", "outer"}) {
        Rewriter rewriter = RewriterAt(name);
        inliner.InlineAndConsume(*Find(name), rewriter);
      }
    }
    const Instruction& loop = *module().entry()->root();
    EXPECT_EQ(loop.op_name(), "outer");
    EXPECT_EQ(loop.while_body()->root()->op_name(), "outer/body/negate");
    EXPECT_EQ(loop.operand(0)->callee()->root()->op_name(), "fused/negate");
    return ToString(module());
  };
  const std::string at_once = inline_all(MetadataTiming::kAtOnce);
  EXPECT_EQ(inline_all(MetadataTiming::kAtEnd), at_once);
}

}  // namespace
}  // namespace hlo
