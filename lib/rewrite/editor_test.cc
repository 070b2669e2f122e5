#include "lib/rewrite/editor.h"

#include "lib/build/build.h"
#include "lib/rewrite/rewrite_test.h"

namespace hlo {
namespace {

using testing::HasSubstr;

class EditorTest : public RewriteTest {
 protected:
  void SetUp() override {
    Load(R"(HloModule m, is_scheduled=true
inner {
  p = f32[2,2] parameter(0)
  ROOT fused = f32[2,2] negate(p)
}
ENTRY e {
  x = f32[2,2] parameter(0)
  first = f32[2,2]{0,1} negate(x), metadata={op_name="flip"}
  ROOT second = f32[2,2] fusion(first), kind=kLoop, calls=inner
})");
  }

  PassResult ReplaceNegates(absl::FunctionRef<Value(Value)> replacement, bool fusions = false) {
    Editor editor(module(), {.on_declined = [this](const Instruction& i, std::string_view why) {
                    declined_ = StrCat(i.name(), ": ", why);
                  }});
    editor.ReplaceEach({.opcodes = {Opcode::kNegate}, .fusions = fusions},
                       [&](Instruction& negate) { return replacement(negate.operand(0)); });
    return editor.Finish();
  }

  std::string declined_;
};

TEST_F(EditorTest, TheReplacementHasTheLayoutAndMetadataOfTheOriginal) {
  EXPECT_EQ(ReplaceNegates([](Value x) { return 0 - x; }), PassResult(true));
  EXPECT_EQ(TextOf("subtract"),
            R"(%subtract = f32[2,2]{0,1} subtract(%broadcast, %x), metadata={op_name="flip"})");
  EXPECT_NE(Find("fused"), nullptr);
  EXPECT_EQ(Verify(module()), absl::OkStatus());
}

TEST_F(EditorTest, WhatWasBuiltForADeclinedReplacementGoes) {
  Editor editor(module());
  Instruction& first = *Find("first");
  EXPECT_FALSE(editor.ReplaceAsIs(first, editor.At(first).Scalar(ElementType::kF32, 1)));
  EXPECT_EQ(Find("constant"), nullptr);
  EXPECT_FALSE(editor.changed());
  EXPECT_TRUE(editor.ReplaceAsIs(first, Find("x")));
  EXPECT_EQ(editor.Finish(), PassResult(true));
  EXPECT_EQ(Verify(module()), absl::OkStatus());
}

TEST_F(EditorTest, RevisitsWhatChangedAndItsCallers) {
  Load(R"(HloModule m
leaf { a = f32[] parameter(0) ROOT b = f32[] negate(a) }
middle { c = f32[] parameter(0) ROOT d = f32[] call(c), to_apply=leaf }
other { e = f32[] parameter(0) ROOT f = f32[] negate(e) }
ENTRY top { g = f32[] parameter(0) h = f32[] call(g), to_apply=middle
  ROOT i = f32[] call(h), to_apply=other })");
  LastRun last_run;
  const auto visited = [&] {
    std::vector<std::string_view> names;
    Editor(module(), {.last_run = &last_run}).ForEachChangedComputation({}, [&](Computation& c) {
      names.push_back(c.name());
    });
    return StrJoin(names, " ");
  };
  EXPECT_EQ(visited(), "leaf middle other top");
  EXPECT_EQ(visited(), "");
  Find("b")->parent()->set_root(Find("a"));
  EXPECT_EQ(visited(), "leaf middle top");
  Find("i")->SetOperand(0, Find("g"));
  EXPECT_EQ(visited(), "top");
  module().mutable_config().num_partitions = 2;
  EXPECT_EQ(visited(), "leaf middle other top");
  EXPECT_EQ(visited(), "");
}

TEST_F(EditorTest, EntersFusionsOnRequest) {
  EXPECT_EQ(ReplaceNegates([](Value x) { return 0 - x; }, /*fusions=*/true), PassResult(true));
  EXPECT_EQ(Find("fused"), nullptr);
}

TEST_F(EditorTest, NewLoopsAreScheduled) {
  const auto thrice = [](Value x) { return For(3, x, [](Value, Value y) { return -y; }); };
  EXPECT_EQ(ReplaceNegates(thrice), PassResult(true));
  EXPECT_EQ(Verify(module()), absl::OkStatus());
  EXPECT_EQ(Find("while")->while_body()->root()->op_name(), "flip");
}

TEST_F(EditorTest, AnErrorInALoopFailsThePassAndChangesNothing) {
  const std::string before = ToString(module());
  const auto wrong = [](Value x) { return For(3, x, [](Value i, Value y) { return y * i; }); };
  EXPECT_THAT(ReplaceNegates(wrong).status().ToString(),
              HasSubstr(":8:3: error: cannot rewrite 'first': multiply needs"));
  EXPECT_EQ(ToString(module()), before);
}

TEST_F(EditorTest, WhatIsUnsupportedIsReportedAndStays) {
  EXPECT_EQ(ReplaceNegates([](Value) { return Exp(Unsupported("it is odd")); }), PassResult(false));
  EXPECT_EQ(declined_, "first: it is odd");
}

}  // namespace
}  // namespace hlo
