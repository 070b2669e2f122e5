#include "lib/rewrite/rewriter.h"

#include "lib/rewrite/rewrite_test.h"

namespace hlo {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using RewriterTest = RewriteTest;

TEST_F(RewriterTest, ReplacementInheritsWhatItLacks) {
  Load(R"(ENTRY e {
    x = f32[] parameter(0)
    unused_then = f32[] abs(x)
    ROOT old = f32[] negate(unused_then), sharding={replicated}, frontend_attributes={a="b"},
        origin={{"o"}}, metadata={op_name="n"}, backend_config="lost"
  })");
  Rewriter r = RewriterAt("old");
  ASSERT_TRUE(r.Replace(Find("old"), r.Unary(Opcode::kNegate, Find("x"))));
  EXPECT_EQ(TextOf("old"),
            R"(%old = f32[] negate(%x), sharding={replicated}, )"
            R"(frontend_attributes={a="b"}, origin={{"o"}}, metadata={op_name="n"})");
  EXPECT_EQ(Find("unused_then"), nullptr);
}

TEST_F(RewriterTest, DeriveCopiesOnlyWhatFits) {
  Load(R"(ENTRY e {
    x = f32[2] parameter(0)
    ROOT s = f32[2] sine(x), result_accuracy={mode=highest}, sharding={devices=[2]<=[2]},
        frontend_attributes={_xla_compute_type="host",a="b"}, backend_config="c"
  })");
  Rewriter r = RewriterAt("s");
  r.Derive(r.Reshape(Find("x"), Find("x")->shape()), *Find("s"));
  EXPECT_EQ(TextOf("reshape"), R"(%reshape = f32[2]{0} reshape(%x), frontend_attributes={a="b"})");
  const Instruction* sine = r.Derive(r.Unary(Opcode::kSin, Find("x")), *Find("s"));
  EXPECT_TRUE(sine->Get(attr::kResultAccuracy).highest);
  EXPECT_EQ(sine->sharding(), Find("s")->sharding());
  EXPECT_EQ(sine->backend_config(), "c");
}

TEST_F(RewriterTest, DeclinesOtherShapesAndConflictingShardings) {
  Load(R"(ENTRY e {
    x = f32[] parameter(0), sharding={maximal device=0}
    narrow = bf16[] parameter(1)
    ROOT old = f32[] copy(x), sharding={maximal device=1}
  })");
  Rewriter r = RewriterAt("old");
  EXPECT_FALSE(r.Replace(Find("old"), Find("narrow")));
  EXPECT_FALSE(r.Replace(Find("old"), Find("x"), {.sharding_safe = true}));
  EXPECT_TRUE(r.Replace(Find("old"), Find("x")));
}

TEST_F(RewriterTest, ExpansionTakesTheOrderingsAndThePlaceInTheSchedule) {
  Load(R"(HloModule m, is_scheduled=true
  ENTRY e {
    x = f32[] parameter(0)
    before = f32[] abs(x)
    old = f32[] copy(x), control-predecessors={before}
    ROOT after = f32[] floor(x), control-predecessors={old}
  })");
  Rewriter r = RewriterAt("old");
  r.BuildFor(Find("old"));
  Instruction* middle = r.Unary(Opcode::kCos, r.Unary(Opcode::kSin, Find("x")));
  ASSERT_TRUE(r.Replace(Find("old"), r.Unary(Opcode::kTan, middle)));
  module().Compact();
  EXPECT_THAT(NamesOf(Find("before")->control_successors()), ElementsAre("sine", "tan"));
  EXPECT_THAT(NamesOf(Find("after")->control_predecessors()), ElementsAre("tan"));
  EXPECT_THAT(NamesOf(module().entry()->schedule()),
              ElementsAre("x", "before", "sine", "cosine", "tan", "after"));
}

TEST_F(RewriterTest, UsersWaitWhereTheReplacementCannot) {
  Load(R"(ENTRY e {
    x = f32[] parameter(0)
    before = f32[] abs(x)
    old = f32[] copy(x), control-predecessors={before}
    after = f32[] floor(x), control-predecessors={old}
    ROOT user = f32[] negate(old)
  })");
  ASSERT_TRUE(RewriterAt("old").Replace(Find("old"), Find("x")));
  EXPECT_THAT(Find("x")->control_predecessors(), IsEmpty());
  EXPECT_THAT(NamesOf(Find("before")->control_successors()), ElementsAre("user", "after"));
}

TEST_F(RewriterTest, PruneSparesSideEffectsAndOrderedOperands) {
  Load(R"(ENTRY e {
    ROOT x = f32[] parameter(0)
    log = f32[] custom-call(x), custom_call_target="log", custom_call_has_side_effect=true
    ordered = f32[] abs(x), control-predecessors={log}
    last = f32[] floor(x), control-predecessors={ordered}
    plain = f32[] negate(x)
    dead = (f32[], f32[], f32[]) tuple(log, ordered, plain)
  })");
  Rewriter r = RewriterAt("dead");
  EXPECT_TRUE(r.Prune(Find("dead")));
  EXPECT_THAT(NamesOf(module().entry()->instructions().ToVector()),
              ElementsAre("x", "log", "ordered", "last"));
  EXPECT_FALSE(r.Prune(Find("ordered")));
  EXPECT_TRUE(r.Prune(Find("ordered"), {.bridging = true}));
  EXPECT_THAT(NamesOf(Find("last")->control_predecessors()), ElementsAre("log"));
}

TEST_F(RewriterTest, AsyncPairsStayWhole) {
  Load(R"(ENTRY e {
    x = f32[] parameter(0)
    start = (f32[], f32[], u32[]) copy-start(x), control-predecessors={x}
    done = f32[] copy-done(start)
    twin = (f32[], f32[], u32[]) copy-start(x)
    twin_done = f32[] copy-done(twin)
    ROOT sum = f32[] add(done, twin_done)
  })");
  Rewriter r = RewriterAt("sum");
  EXPECT_FALSE(r.Replace(Find("twin"), Find("start")));
  EXPECT_FALSE(r.Replace(Find("done"), Find("x")));
  EXPECT_TRUE(r.Replace(Find("twin_done"), Find("x")));
  EXPECT_EQ(Find("twin"), nullptr);
}

constexpr std::string_view kAliasedFusion = R"(
  fused {
    p0 = f32[] parameter(0)
    p1 = f32[] parameter(1)
    p2 = f32[] parameter(2)
    sum = f32[] add(p0, p1)
    ROOT product = f32[] multiply(sum, p2)
  }
  ENTRY e {
    x = f32[] parameter(0)
    y = f32[] parameter(1)
    n = f32[] negate(x)
    ROOT f = f32[] fusion(x, n, y), kind=kLoop, output_to_operand_aliasing={{}: (2, {})}, calls=fused
  })";

TEST_F(RewriterTest, RedirectMergesFusionOperandsAndRenumbersAliases) {
  Load(kAliasedFusion);
  RewriterAt("n").Redirect(Find("n"), Find("x"));
  EXPECT_THAT(NamesOf(Find("f")->operands()), ElementsAre("x", "y"));
  EXPECT_THAT(NamesOf(Find("f")->callee()->parameters()), ElementsAre("p0", "param_1"));
  EXPECT_EQ(Find("f")->Get(attr::kOutputToOperandAliasing).at(0).operand, 1);
}

TEST_F(RewriterTest, UnusedFusedParameterTakesItsOperandAlong) {
  Load(kAliasedFusion);
  ASSERT_TRUE(RewriterAt("sum").Replace(Find("sum"), Find("p0")));
  EXPECT_THAT(NamesOf(Find("f")->operands()), ElementsAre("x", "y"));
  EXPECT_EQ(Find("n"), nullptr);
}

TEST_F(RewriterTest, FusedRootGetsNoUsers) {
  Load(R"(
    fused {
      p = f32[] parameter(0)
      log = () custom-call(p), custom_call_target="log", custom_call_has_side_effect=true
      ROOT same = f32[] copy(p)
    }
    ENTRY e {
      x = f32[] parameter(0)
      ROOT f = f32[] fusion(x), kind=kLoop, calls=fused
    })");
  EXPECT_FALSE(RewriterAt("same").Replace(Find("same"), Find("p")));
}

TEST_F(RewriterTest, LoopKeepsOneSharding) {
  Load(R"(
    body {
      b = f32[] parameter(0)
      elsewhere = f32[] negate(b), sharding={maximal device=0}
      ROOT step = f32[] copy(elsewhere), sharding={replicated}
    }
    condition {
      c = f32[] parameter(0)
      ROOT never = pred[] constant(false)
    }
    ENTRY e {
      x = f32[] parameter(0)
      loop = f32[] while(x), condition=condition, body=body
      ROOT moved = f32[] copy(loop), sharding={maximal device=1}
    })");
  ASSERT_TRUE(RewriterAt("moved").Replace(Find("moved"), Find("loop")));
  EXPECT_FALSE(Find("loop")->sharding());
  Find("loop")->set_sharding(Sharding::Replicated());
  EXPECT_FALSE(RewriterAt("step").Replace(Find("step"), Find("elsewhere")));
}

}  // namespace
}  // namespace hlo
