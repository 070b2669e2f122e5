#include "passes/target/lower_to_target.h"

#include "gtest/gtest.h"
#include "lib/generate/generator.h"
#include "parser/parser.h"
#include "passes/target/lacks.h"
#include "passes/validate/pass_validator.h"

namespace hlo {
namespace {

Target ExampleChip() { return Target::Load(HLO_SOURCE_DIR "/testdata/examples/chip.txt").value(); }

int64_t LoweredSize(int64_t n) {
  const std::unique_ptr<Module> module =
      ParseModule(
          StrCat("add { a = f32[] parameter(0) b = f32[] parameter(1) ROOT s = add(a, b) }\n"
                 "less { a = f32[] parameter(0) b = f32[] parameter(1)\n"
                 "  ROOT l = compare(a, b), direction=LT }\n"
                 "ENTRY main { x = f32[1,1,",
                 n,
                 "] parameter(0) zero = f32[] constant(0)\n"
                 "  r = reverse(x), dimensions={2}\n"
                 "  s = sort(r), dimensions={2}, to_apply=less\n"
                 "  w = reduce-window(s, zero), to_apply=add, window={size=1x1x",
                 n, " pad=0_0x0_0x", n - 1,
                 "_0}\n"
                 "  ROOT c = convolution(w, x), dim_labels=bf0_oi0->bf0, window={size=",
                 n, " pad=", n - 1, "_0} }"))
          .value();
  EXPECT_TRUE(LowerToTarget(*module, ExampleChip()).ok());
  int64_t size = 0;
  for (const Computation* computation : module->computations()) {
    size += computation->instruction_count();
  }
  return size;
}

TEST(LowerToTarget, ModuleSizeDoesNotFollowArraySizes) {
  EXPECT_EQ(LoweredSize(100), LoweredSize(100'000'000));
}

TEST(LowerToTarget, LeavesAModuleThatFits) {
  const std::unique_ptr<Module> module =
      ParseModule("ENTRY e { x = f32[] parameter(0) unused = sine(x) ROOT y = log(x) }").value();
  EXPECT_FALSE(LowerToTarget(*module, ExampleChip()).value());
}

TEST(LowerToTarget, ReportsWhatALoweringNeeds) {
  Target chip = ExampleChip();
  chip.opcodes->erase(Opcode::kConvert);
  const std::unique_ptr<Module> module =
      ParseModule("ENTRY e { x = f32[2,2] parameter(0) ROOT y = f32[2,2]{0,1} copy(x) }").value();
  EXPECT_FALSE(LowerToTarget(*module, chip).ok());
  const std::vector<Lack> lacks = FindLacks(*module, chip);
  ASSERT_EQ(lacks.size(), 1);
  EXPECT_EQ(lacks[0].what, "convert");
  EXPECT_EQ(lacks[0].reason, "no pass lowers it");
}

TEST(LowerToTarget, KeepsTheValuesOfGeneratedModules) {
  const Pipeline pipeline = LoweringPipeline(ExampleChip());
  for (uint64_t seed = 0; seed < 3; ++seed) {
    const std::unique_ptr<Module> module = ParseModule(GenerateModule(seed)).value();
    Output log;
    PassValidator validator({.max_work = int64_t{1} << 22}, {}, log);
    const PassResult result = pipeline.Run(*module, {.observers = {&validator}});
    EXPECT_TRUE(result.ok()) << "seed " << seed << ": " << MessageOf(result.status());
  }
}

}  // namespace
}  // namespace hlo
