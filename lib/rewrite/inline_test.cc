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

}  // namespace
}  // namespace hlo
