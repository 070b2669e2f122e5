#include "passes/expand/expander.h"

#include <string_view>

#include "lib/rewrite/rewrite_test.h"

namespace hlo {
namespace {

using ExpanderTest = RewriteTest;

constexpr std::string_view kTwoNegates = R"(ENTRY e {
  x = f32[2] parameter(0)
  first = f32[2] negate(x)
  ROOT second = f32[2] negate(first)
})";

bool IsNegate(const Instruction& instruction) { return instruction.Is(Opcode::kNegate); }

Instruction* SubtractFromZero(Instruction& negate, Rewriter& b) {
  return b.Binary(Opcode::kSubtract, b.Splat(negate.shape(), 0), negate.operand(0));
}

TEST_F(ExpanderTest, FilterNarrowsTheMatches) {
  Load(kTwoNegates);
  const auto is_root = [](const Instruction& instruction) { return instruction.is_root(); };
  const Expander expander = {IsNegate, SubtractFromZero, is_root};
  EXPECT_EQ(expander.Run(module()), PassResult(true));
  EXPECT_EQ(ToString(*module().entry()->root()),
            "%subtract = f32[2]{0} subtract(%broadcast, %first)");
  EXPECT_EQ(expander.Run(module()), PassResult(false));
}

TEST_F(ExpanderTest, DecliningLeavesNothingBehind) {
  Load(kTwoNegates);
  const auto give_up = [](Instruction& negate, Rewriter& b) -> Instruction* {
    SubtractFromZero(negate, b);
    return nullptr;
  };
  EXPECT_EQ((Expander{IsNegate, give_up}.Run(module())), PassResult(false));
  EXPECT_EQ(module().instruction_count(), 3);
}

TEST_F(ExpanderTest, WrongShapeIsALocatedError) {
  Load(kTwoNegates);
  const auto scalar = [](Instruction&, Rewriter& b) { return b.Scalar(ElementType::kF32, 0); };
  EXPECT_THAT((Expander{IsNegate, scalar}.Run(module()).status().ToString()),
              testing::HasSubstr(":3:3: error: the expansion of 'first' is f32[]"));
}

}  // namespace
}  // namespace hlo
