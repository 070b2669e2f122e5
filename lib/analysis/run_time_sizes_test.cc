#include "lib/analysis/run_time_sizes.h"

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "parser/parser.h"

namespace hlo {
namespace {

// The names of the affected instructions, in the order of the text.
std::string AffectedIn(std::string_view text,
                       RunTimeSizes::Which which = RunTimeSizes::Which::kAll) {
  const std::unique_ptr<Module> module = ParseModule(std::string(text)).value();
  const RunTimeSizes sizes(*module, which);
  std::vector<std::string_view> names;
  for (const Computation* computation : module->computations()) {
    for (const Instruction* x : computation->instructions()) {
      if (sizes.Affect(*x)) names.push_back(x->name());
    }
  }
  EXPECT_EQ(sizes.any(), !names.empty());
  return StrJoin(names, " ");
}

TEST(RunTimeSizesTest, AffectNothingInAStaticModule) {
  EXPECT_EQ(AffectedIn("HloModule m ENTRY e { x = f32[4] parameter(0) ROOT y = negate(x) }"), "");
}

TEST(RunTimeSizesTest, PassThroughStaticShapesButNotThroughASharedReducer) {
  EXPECT_EQ(AffectedIn(R"(HloModule m
    plus { a = f32[] parameter(0) b = f32[] parameter(1) ROOT c = f32[] add(a, b) }
    ENTRY e {
      live = f32[<=4] parameter(0)
      fixed = f32[4] parameter(1)
      zero = f32[] constant(0)
      unmarked = f32[4] negate(live)
      some = f32[] reduce(unmarked, zero), dimensions={0}, to_apply=plus
      all = f32[] reduce(fixed, zero), dimensions={0}, to_apply=plus
      ROOT sum = f32[] add(some, all)
    })"),
            "live unmarked some sum");
}

TEST(RunTimeSizesTest, AreUnmarkedFromWhereAShapeOrAParameterDropsTheMark) {
  EXPECT_EQ(AffectedIn(R"(HloModule m
    callee { ROOT argument = f32[4] parameter(0) }
    ENTRY e {
      live = f32[<=4] parameter(0)
      marked = f32[<=4] negate(live)
      unmarked = f32[4] negate(marked)
      ROOT called = f32[4] call(marked), to_apply=callee
    })",
                       RunTimeSizes::Which::kUnmarked),
            "argument unmarked called");
}

TEST(RunTimeSizesTest, ComeAroundALoop) {
  EXPECT_EQ(AffectedIn(R"(HloModule m
    test { seen = f32[4] parameter(0) ROOT again = pred[] constant(false) }
    body {
      state = f32[4] parameter(0)
      two = s32[] constant(2)
      short = f32[<=4] set-dimension-size(state, two), dimensions={0}
      ROOT next = f32[4] negate(short)
    }
    ENTRY e {
      start = f32[4] parameter(0)
      ROOT loop = f32[4] while(start), condition=test, body=body
    })"),
            "seen state short next loop");
}

}  // namespace
}  // namespace hlo
