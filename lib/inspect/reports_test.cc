// What has to hold for the reports on any module.

#include <memory>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/generate/generator.h"
#include "lib/inspect/breakdown.h"
#include "lib/inspect/instruction_rows.h"
#include "lib/inspect/memory.h"
#include "lib/inspect/memory_curve.h"
#include "lib/inspect/test_module.h"
#include "parser/parser.h"

namespace hlo {
namespace {

std::vector<std::unique_ptr<Module>> ReportedModules() {
  std::vector<std::unique_ptr<Module>> modules;
  modules.push_back(ParseModule(kTangledModule).value());
  modules.push_back(ParseModuleFile(HLO_SOURCE_DIR "/testdata/examples/train.hlo").value());
  for (uint64_t seed = 0; seed < 30; ++seed) {
    modules.push_back(ParseModule(GenerateModule(seed)).value());
  }
  return modules;
}

void ExpectSameCost(const Cost& a, const Cost& b) {
  EXPECT_EQ(a.flops, b.flops);
  EXPECT_EQ(a.bytes, b.bytes);
  EXPECT_EQ(a.collective_bytes, b.collective_bytes);
}

TEST(ReportsTest, RowsAddUpToTheTotal) {
  for (const auto& module : ReportedModules()) {
    const Cost total = CostModel(*module).total();
    for (size_t by = 0; by < std::size(kGroupByNames); ++by) {
      Cost sum;
      for (const auto& row : BreakDownCost(*module, {static_cast<GroupBy>(by), 0, 3}).rows) {
        for (const Cost& phase : row.phases) sum += phase;
      }
      ExpectSameCost(sum, total);
    }
    Cost of_instructions;
    ForEachInstructionRow(*module,
                          [&](const InstructionRow& row) { of_instructions += row.total; });
    ExpectSameCost(of_instructions, total);
  }
}

TEST(ReportsTest, TensorsAndCurveAgreeWithThePeak) {
  for (const auto& module : ReportedModules()) {
    const MemoryReport report = MeasureMemory(*module);
    EXPECT_EQ(report.argument_bytes + report.constant_bytes + report.temporary_bytes,
              report.peak_bytes);
    EXPECT_EQ(TraceMemory(*module).peak_bytes, report.peak_bytes);
  }
}

TEST(ReportsTest, ASharedFunctionCountsForEachCaller) {
  const auto module = ParseModule(R"hlo(
    f { p = f32[8] parameter(0) n = negate(p), metadata={op_name="neg"} }
    e {
      x = f32[8] parameter(0)
      a = f32[8] call(x), to_apply=f, metadata={op_name="jit(e)/one/jit(f)"}
      b = f32[8] call(a), to_apply=f, metadata={op_name="jit(e)/transpose(jvp(two))/jit(f)"}
    })hlo")
                          .value();
  const Breakdown breakdown = BreakDownCost(*module);
  ASSERT_EQ(breakdown.rows.size(), 2);
  EXPECT_EQ(breakdown.rows[0].key, "one/f");
  EXPECT_EQ(breakdown.rows[1].key, "two/f");
  EXPECT_EQ(breakdown.rows[1].phases[static_cast<size_t>(Phase::kBackward)].flops, 8);
}

TEST(ReportsTest, UsersTextStaysTextInPictures) {
  const auto module = ParseModule(R"hlo(e {
    x = f32[8] parameter(0)
    y = reverse(x), dimensions={0}, metadata={op_name="<b a=\"\\N\">&\377/rev"}
  })hlo")
                          .value();
  Output svg;
  PrintMemorySvg(TraceMemory(*module), svg);
  EXPECT_THAT(std::string(svg.text()),
              testing::HasSubstr(">&lt;b a=&quot;\\N&quot;&gt;&amp;\ufffd<"));
}

}  // namespace
}  // namespace hlo
