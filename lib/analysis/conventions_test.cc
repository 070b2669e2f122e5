#include "lib/analysis/conventions.h"

#include <memory>
#include <string_view>

#include "gtest/gtest.h"
#include "parser/parser.h"

namespace hlo {
namespace {

// `lines` follow the parameter `x` in the entry.
std::unique_ptr<Module> ModuleAround(std::string_view lines, std::string_view callees = "") {
  return ParseModule(StrCat("HloModule m\n", callees, "\nENTRY e {\n x = f32[2,2] parameter(0)\n",
                            lines, "\n}"))
      .value();
}

constexpr std::string_view kNegation = "f { p = f32[2,2] parameter(0) ROOT n = negate(p) }";

TEST(ConventionsTest, FusionsBitcastsAndSchedulesTellOfABackend) {
  EXPECT_TRUE(IsAfterBackend(*ModuleAround("y = f32[4] bitcast(x)")));
  EXPECT_TRUE(
      IsAfterBackend(*ModuleAround("y = f32[2,2] fusion(x), kind=kLoop, calls=f", kNegation)));
  const std::unique_ptr<Module> module = ModuleAround("y = negate(x)");
  EXPECT_FALSE(IsAfterBackend(*module));
  module->mutable_config().is_scheduled = true;
  EXPECT_TRUE(IsAfterBackend(*module));
}

TEST(ConventionsTest, OnlyCopiesThatABackendNeedsTellOfOne) {
  EXPECT_TRUE(IsAfterBackend(*ModuleAround("y = copy(x)")));
  EXPECT_TRUE(IsAfterBackend(*ModuleAround("n = negate(x) c = copy(n) t = tuple(n, c)")));
  EXPECT_TRUE(IsAfterBackend(*ModuleAround("n = negate(x) c = f32[2,2]{0,1} copy(n)")));
  EXPECT_FALSE(IsAfterBackend(*ModuleAround("c = copy(x) y = negate(c)")));
  EXPECT_FALSE(IsAfterBackend(*ModuleAround("n = negate(x) y = copy(n)")));
  EXPECT_FALSE(IsAfterBackend(*ModuleAround("y = copy(x), sharding={replicated}")));
  EXPECT_FALSE(
      IsAfterBackend(*ModuleAround("a = copy(x) b = copy(a) c = copy(x) t = tuple(b, c)")));
}

TEST(ConventionsTest, AValueThatIsOverwrittenOrReturnedNeedsItsOwnBuffer) {
  const std::unique_ptr<Module> module = ModuleAround(R"(
    i = s32[] constant(0)
    read = negate(x)
    written = abs(read)
    update = f32[2,2] dynamic-update-slice(written, x, i, i)
    returned = sine(update)
    t = tuple(returned))");
  EXPECT_FALSE(NeedsOwnBuffer(*module->FindInstruction("read")));
  for (const std::string_view name : {"written", "update", "returned"}) {
    EXPECT_TRUE(NeedsOwnBuffer(*module->FindInstruction(name))) << name;
  }
}

TEST(ConventionsTest, AttributesAndManualBodiesPin) {
  const std::unique_ptr<Module> module = ModuleAround(
      R"(mapped = call(x), to_apply=shmap_body.1
         late = negate(x), frontend_attributes={inlineable="xla_late"}
         automatic = negate(x), frontend_attributes={inlineable="auto"}
         noted = negate(x), frontend_attributes={note="a"}
         host = negate(x), frontend_attributes={_xla_compute_type="host"})",
      "shmap_body.1 { ROOT p = f32[2,2] parameter(0) }");
  const auto at = [&](std::string_view name) -> auto& { return *module->FindInstruction(name); };
  EXPECT_TRUE(IsPinned(at("mapped")) && IsPinned(at("late")) && IsPinned(at("host")));
  EXPECT_FALSE(IsPinned(at("automatic")) || IsPinned(at("noted")));
  EXPECT_TRUE(ArePinnedAlike(at("automatic"), at("noted")));
  EXPECT_FALSE(ArePinnedAlike(at("host"), at("noted")));
}

}  // namespace
}  // namespace hlo
