#include "passes/pipeline.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/rewrite/builder.h"
#include "parser/parser.h"

namespace hlo {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

// Makes a new root, with a new name, if the root is a `from`.
Pass RootSwapper(std::string name, Opcode from, Opcode to) {
  return {std::move(name), [from, to](Module& module, const PassContext&) -> PassResult {
            Computation& entry = *module.entry();
            Instruction* root = entry.root();
            if (!root->Is(from)) return false;
            entry.set_root(Builder(entry).Unary(to, root->operand(0)));
            entry.Remove(root);
            return true;
          }};
}

// Adds an instruction on each of its first `times` runs.
Pass Grower(std::string name, int times) {
  return {std::move(name), [times](Module& module, const PassContext&) mutable -> PassResult {
            if (times-- <= 0) return false;
            Computation& entry = *module.entry();
            entry.set_root(Builder(entry).Unary(Opcode::kNegate, entry.root()));
            return true;
          }};
}

Pass ShapeBreaker() {
  return {"breaker", [](Module& module, const PassContext&) -> PassResult {
            Instruction* root = module.entry()->root();
            root->set_shape(root->shape().WithElementType(ElementType::kS32));
            return true;
          }};
}

Pipeline Sequence(std::vector<Pass> passes) {
  Pipeline pipeline;
  for (Pass& pass : passes) pipeline.Add(std::move(pass));
  return pipeline;
}

Pipeline FixedPoint(std::vector<Pass> passes) {
  Pipeline pipeline;
  pipeline.AddFixedPoint(Sequence(std::move(passes)));
  return pipeline;
}

Pipeline PassesThatUndoEachOther() {
  return FixedPoint({RootSwapper("to-abs", Opcode::kNegate, Opcode::kAbs), Grower("idle", 0),
                     RootSwapper("to-negate", Opcode::kAbs, Opcode::kNegate)});
}

// Records each run of a pass, with `!` if it changed the module.
class PipelineTest : public testing::Test, public PassObserver {
 protected:
  absl::Status AfterPass(const Pass& pass, const Module& /*module*/, bool changed) override {
    runs_.push_back(pass.name + (changed ? "!" : ""));
    return pass.name == "refused" ? Error("the observer objects") : absl::OkStatus();
  }

  // "changed", "unchanged" or the error.
  std::string Outcome(const Pipeline& pipeline, PipelineOptions options = {}) {
    options.observers.push_back(this);
    const PassResult result = pipeline.Run(*module_, options);
    if (!result.ok()) return std::string(MessageOf(result.status()));
    return *result ? "changed" : "unchanged";
  }

  std::unique_ptr<Module> module_ =
      ParseModule("ENTRY e { x = f32[2] parameter(0) ROOT y = f32[2] negate(x) }").value();
  std::vector<std::string> runs_;
};

TEST_F(PipelineTest, SaysWhetherAnyPassChangedTheModule) {
  EXPECT_EQ(Outcome(Sequence({Grower("a", 1), Grower("b", 0)})), "changed");
  EXPECT_EQ(Outcome(Sequence({Grower("c", 0)})), "unchanged");
  EXPECT_THAT(runs_, ElementsAre("a!", "b", "c"));
}

TEST_F(PipelineTest, APassFromOutsideIsAlwaysVerified) {
  EXPECT_THAT(Outcome(Sequence({ShapeBreaker()}), {}),
              HasSubstr("the pass breaker broke the module"));
  EXPECT_TRUE(BuiltInPasses().front().configure({})->is_built_in);
}

TEST_F(PipelineTest, VerifyEachBlamesThePassThatBrokeTheModule) {
  EXPECT_THAT(Outcome(Sequence({Grower("good", 1), ShapeBreaker(), Grower("later", 1)}),
                      {.verify_each = true}),
              AllOf(HasSubstr("error: "), HasSubstr("the pass breaker broke the module")));
  EXPECT_THAT(runs_, ElementsAre("good!", "breaker!"));
}

TEST_F(PipelineTest, InvalidInputIsRefusedAndBlamedOnNoPass) {
  ASSERT_THAT(Outcome(Sequence({ShapeBreaker()})), HasSubstr("broke"));
  EXPECT_THAT(Outcome(Sequence({Grower("a", 1)}), {.verify_each = true}),
              AllOf(HasSubstr("error: "), Not(HasSubstr("broke"))));
  EXPECT_EQ(Outcome(Sequence({Grower("b", 1)}), {.verify_input = false, .verify_each = true}),
            "changed");
  EXPECT_THAT(runs_, ElementsAre("breaker!", "b!"));
}

TEST_F(PipelineTest, AnErrorNamesItsPassAndEndsTheRun) {
  const Pass failing = {"failing", [](Module&, const PassContext&) { return Error("too big"); }};
  EXPECT_THAT(Outcome(Sequence({failing, Grower("later", 1)})),
              AllOf(HasSubstr("too big"), HasSubstr("in the pass failing")));
  EXPECT_THAT(runs_, IsEmpty());
}

TEST_F(PipelineTest, AnObserverEndsTheRun) {
  EXPECT_EQ(Outcome(Sequence({Grower("refused", 0), Grower("later", 0)})), "the observer objects");
  EXPECT_THAT(runs_, ElementsAre("refused"));
}

TEST_F(PipelineTest, SkipsPassesByName) {
  const Pipeline pipeline = Sequence({Grower("a", 0), Grower("b", 0), Grower("c", 0)});
  EXPECT_EQ(Outcome(pipeline, {.disabled_passes = {"b"}}), "unchanged");
  EXPECT_EQ(Outcome(pipeline, {.only_passes = {"b"}}), "unchanged");
  EXPECT_THAT(runs_, ElementsAre("a", "c", "b"));
}

TEST_F(PipelineTest, FixedPointStopsOnceEveryPassHasSeenTheModuleUnchanged) {
  EXPECT_EQ(Outcome(FixedPoint({Grower("a", 2), Grower("b", 0), Grower("c", 1)})), "changed");
  EXPECT_THAT(runs_, ElementsAre("a!", "b", "c!", "a!", "b", "c", "a"));
}

TEST_F(PipelineTest, SlowProgressIsNoCycle) {
  EXPECT_EQ(Outcome(FixedPoint({Grower("slow", 40)})), "changed");
  EXPECT_EQ(runs_.size(), 41);
}

TEST_F(PipelineTest, ReportsPassesThatUndoEachOther) {
  EXPECT_EQ(Outcome(PassesThatUndoEachOther()),
            "fix(...) does not settle; these passes undo each other: to-abs, to-negate");
}

TEST_F(PipelineTest, ReportsAPassThatNeverEnds) {
  EXPECT_THAT(Outcome(FixedPoint({Grower("endless", 1000)})),
              HasSubstr("after 100 rounds, these passes still change the module: endless"));
}

TEST_F(PipelineTest, GoesOnAfterWarningOfACycle) {
  Pipeline pipeline = PassesThatUndoEachOther();
  pipeline.Add(Grower("last", 0));
  std::string warnings;
  EXPECT_EQ(Outcome(pipeline, {.warn_unsettled = [&](std::string_view text) { warnings += text; }}),
            "changed");
  EXPECT_THAT(warnings, HasSubstr("undo each other"));
  EXPECT_EQ(runs_.back(), "last");
}

}  // namespace
}  // namespace hlo
