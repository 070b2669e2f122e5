#include "lib/analysis/source_map.h"

#include <memory>
#include <string>

#include "gtest/gtest.h"
#include "parser/parser.h"

namespace hlo {
namespace {

constexpr std::string_view kTracedModule = R"hlo(HloModule jit_step

FileNames
1 "train.py"
2 "/venv/site-packages/flax/linen/linear.py"

FunctionNames
1 "f"

FileLocations
1 {file_name_id=1 function_name_id=1 line=10 end_line=10 column=0 end_column=1}
2 {file_name_id=2 function_name_id=1 line=99 end_line=99 column=0 end_column=1}
3 {file_name_id=1 function_name_id=1 line=20 end_line=20 column=0 end_column=1}
4 {file_name_id=1 function_name_id=1 line=30 end_line=30 column=0 end_column=1}

StackFrames
1 {file_location_id=1 parent_frame_id=1}
2 {file_location_id=2 parent_frame_id=2}
3 {file_location_id=3 parent_frame_id=1}
4 {file_location_id=4 parent_frame_id=1}

relu {
  r = f32[] parameter(0)
  ROOT inner = f32[] abs(r), metadata={op_name="clip/abs" stack_frame_id=3}
}
fused {
  f = f32[] parameter(0)
  ROOT g = f32[] sine(f), metadata={op_name="jit(step)/wave/sin" source_file="old.py" source_line=5}
}
ENTRY main {
  x = f32[] parameter(0)
  dense = f32[] negate(x), metadata={op_name="jit(step)/jvp(mlp)/while/body/neg" stack_frame_id=2}
  moved = f32[] copy(dense)
  first = f32[] call(moved), to_apply=relu, metadata={op_name="jit(step)/a/jit(relu)" stack_frame_id=3}
  second = f32[] call(first), to_apply=relu, metadata={op_name="jit(step)/transpose(jvp(b))/jit(relu)" stack_frame_id=4}
  ROOT wave = f32[] fusion(second), kind=kLoop, calls=fused
})hlo";

class SourceMapTest : public testing::Test {
 protected:
  static std::string Text(const Provenance& p) {
    return StrCat(p.source, ' ', p.scope, ' ', NameOf(p.phase));
  }
  const Instruction& Named(std::string_view name) const { return *module_->FindInstruction(name); }

  std::unique_ptr<Module> module_ = ParseModule(kTracedModule).value();
  SourceMap map_{*module_};
};

TEST_F(SourceMapTest, NamesTheUsersFrameAndNotTheLibrarys) {
  EXPECT_EQ(Text(map_.Of(Named("dense"))), "train.py:10 mlp forward");
}

TEST_F(SourceMapTest, BorrowsFromAnOperandBeforeAUser) {
  EXPECT_EQ(Text(map_.Of(Named("moved"))), "train.py:10 (borrowed) mlp forward");
}

TEST_F(SourceMapTest, AFusionHasTheLineOfItsContents) {
  EXPECT_EQ(Text(map_.Of(Named("wave"))), "old.py:5 wave forward");
}

TEST_F(SourceMapTest, ASharedFunctionFollowsEachCall) {
  EXPECT_EQ(Text(map_.Of(Named("inner"))), "train.py:20 a/relu/clip forward");
  EXPECT_EQ(Text(map_.Of(Named("inner"), map_.Enter(Named("second"), {}))),
            "train.py:30 b/relu/clip backward");
}

TEST_F(SourceMapTest, NoteStartsWithTheLine) {
  EXPECT_EQ(SourceNote(Named("dense")), "train.py:10: note: 'dense' comes from here, in scope mlp");
}

TEST(OpNameTest, KeepsOnlyTheUsersScopes) {
  const ScopePath path = ReadScopePath(WithoutPrimitive(
      "jit(main)/transpose(jvp(net))/while/body/checkpoint/rematted_computation/body/jit(_where)/"
      "select[a/b];other/name"));
  EXPECT_EQ(path.scope, "net/body");
  EXPECT_EQ(path.phase, Phase::kRecomputed);
}

TEST(OpNameTest, ScopesMatchByWholeNames) {
  EXPECT_TRUE(ScopeContains("net/mlp2/mlp/norm", "mlp/norm"));
  EXPECT_FALSE(ScopeContains("net/mlp2", "mlp"));
  EXPECT_EQ(ScopePrefix("a/b/c", 2), "a/b");
}

}  // namespace
}  // namespace hlo
