#include "lib/rewrite/clone.h"

#include "lib/rewrite/growth.h"
#include "lib/rewrite/rewrite_test.h"

namespace hlo {
namespace {

using CloneTest = RewriteTest;

TEST_F(CloneTest, CopiesFusedComputationsAndSharesOthers) {
  Load(R"(
    fused { p = f32[] parameter(0) ROOT n = f32[] negate(p) }
    shared { ROOT q = f32[] parameter(0) }
    outer {
      x = f32[] parameter(0)
      f = f32[] fusion(x), kind=kLoop, calls=fused
      ROOT c = f32[] call(x), to_apply=shared, control-predecessors={f}
    }
    ENTRY e { ROOT k = f32[] constant(0) })");
  const Computation& outer = *module().FindComputation("outer");
  const int64_t predicted = module().instruction_count() + CloneCosts(module())[outer.id()];
  EXPECT_EQ(CloneComputation(outer)->name(), "outer.clone");
  EXPECT_EQ(TextOf("f.1"), "%f.1 = f32[] fusion(%x.1), kind=kLoop, calls=%fused.clone");
  EXPECT_EQ(TextOf("c.1"),
            "%c.1 = f32[] call(%x.1), to_apply=%shared, control-predecessors={%f.1}");
  EXPECT_EQ(module().instruction_count(), predicted);
}

TEST_F(CloneTest, KeepsCreationOrderWhenOperandsAreYounger) {
  Load("ENTRY e { x = f32[] parameter(0) a = f32[] abs(x) ROOT n = f32[] negate(a) }");
  Rewriter r = RewriterAt("a");
  r.Replace(Find("a"), r.Unary(Opcode::kFloor, Find("x")));
  const Computation* clone = CloneComputation(*module().entry());
  EXPECT_THAT(NamesOf(clone->instructions().ToVector()),
              testing::ElementsAre("x.1", "n.1", "floor.1"));
  EXPECT_EQ(TextOf("n.1"), "%n.1 = f32[] negate(%floor.1)");
}

}  // namespace
}  // namespace hlo
