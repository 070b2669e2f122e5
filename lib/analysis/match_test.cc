#include "lib/analysis/match.h"

#include "lib/rewrite/rewrite_test.h"

namespace hlo {
namespace {

namespace m = match;

class MatchTest : public RewriteTest {
 protected:
  void SetUp() override {
    Load(R"(ENTRY e {
      a = f32[2] parameter(0)
      b = f32[2] parameter(1)
      one = f32[] constant(1)
      ones = f32[2] broadcast(one), dimensions={}
      product = f32[2] multiply(a, b)
      sum = f32[2] add(b, product)
      late = f32[2] negate(sum), control-predecessors={a}
      ROOT less = f32[2] subtract(late, ones)
    })");
  }
};

TEST_F(MatchTest, TriesBothOrdersAtEveryLevel) {
  Capture x;
  Capture y;
  ASSERT_TRUE(Matches(*Find("sum"), m::Add(m::Multiply(x, y), x)));
  EXPECT_EQ(x->name(), "b");
  EXPECT_EQ(y->name(), "a");
}

TEST_F(MatchTest, KeepsTheOrderOfOtherOperands) {
  EXPECT_TRUE(Matches(*Find("less"), m::Subtract(m::Any(), m::Splat(1))));
  EXPECT_FALSE(Matches(*Find("less"), m::Subtract(m::Splat(1), m::Any())));
}

TEST_F(MatchTest, AFailedMatchCapturesNothing) {
  Capture x;
  EXPECT_FALSE(Matches(*Find("product"), m::Multiply(x, x)));
  EXPECT_EQ(x.get(), nullptr);
}

TEST_F(MatchTest, CountsUsers) {
  Capture x;
  ASSERT_TRUE(Matches(*Find("sum"), m::Add(m::OneUse(x), m::Any())));
  EXPECT_EQ(x->name(), "product");
}

TEST_F(MatchTest, DoesNotLookThroughControlEdges) {
  EXPECT_TRUE(Matches(*Find("late"), m::Negate(m::Either(m::Dot(), m::Add()))));
  EXPECT_FALSE(Matches(*Find("less"), m::Subtract(m::Negate(), m::Any())));
}

}  // namespace
}  // namespace hlo
