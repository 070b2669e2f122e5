#include "lib/rewrite/builder.h"

#include "lib/rewrite/rewrite_test.h"

namespace hlo {
namespace {

using BuilderTest = RewriteTest;

TEST_F(BuilderTest, InfersShapes) {
  Load("ENTRY e { ROOT x = f32[2,3] parameter(0) }");
  Builder b(*module().entry());
  Instruction* flipped = b.Transpose(Find("x"), {1, 0});
  Instruction* joined = b.Concatenate({flipped, flipped}, 1);
  Instruction* sliced = b.Slice(joined, {{0, 3, 2}, {1, 4, 1}});
  Instruction* positive = b.Compare(Direction::kGt, sliced, b.Splat(sliced->shape(), 0));
  EXPECT_EQ(b.status(), absl::OkStatus());
  EXPECT_EQ(ToString(flipped->shape()), "f32[3,2]{1,0}");
  EXPECT_EQ(ToString(b.Tuple({joined, positive})->shape()), "(f32[3,4]{1,0}, pred[2,3]{1,0})");
  EXPECT_EQ(b.Convert(flipped, ElementType::kF32), flipped);
}

TEST_F(BuilderTest, KeepsTheFirstErrorWithItsLocation) {
  Load("ENTRY e {\n x = f32[2] parameter(0)\n ROOT y = f32[3] parameter(1) }");
  Rewriter b = RewriterAt("y");
  b.BuildFor(Find("y"));
  Instruction* sum = b.Binary(Opcode::kAdd, Find("x"), Find("y"));
  const absl::Status first = b.status();
  b.GetTupleElement(sum, 0);
  EXPECT_THAT(std::string(MessageOf(first)), testing::HasSubstr(":3:7: error: "));
  EXPECT_EQ(b.status(), first);
  b.DiscardUnused();
  EXPECT_EQ(module().instruction_count(), 2);
}

TEST_F(BuilderTest, NamesASideComputationWhenItJoins) {
  Load("ENTRY e { x = f32[] parameter(0) ROOT negate = f32[] negate(x) }");
  Builder b(*module().NewComputation("e"));
  Instruction* x = b.Parameter(0, Shape::Scalar(ElementType::kF32), std::string("x"));
  b.computation().set_root(b.Unary(Opcode::kNegate, x));
  EXPECT_EQ(module().AddComputation(&b.computation())->name(), "e.1");
  EXPECT_EQ(TextOf("negate.1"), "%negate.1 = f32[] negate(%x.1)");
}

}  // namespace
}  // namespace hlo
