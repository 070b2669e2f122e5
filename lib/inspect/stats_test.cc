#include "lib/inspect/stats.h"

#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "parser/parser.h"

namespace hlo {
namespace {

// Each level calls the one below twice.
ModuleStats MeasureDoublingCalls(int depth) {
  Output text;
  text << "HloModule m\nc0 { x = f32[] parameter(0) y = f32[] negate(x) }\n";
  for (int i = 1; i <= depth; ++i) {
    text << 'c' << i << "_ { x = f32[] parameter(0)";
    for (const char* call : {" y = f32[] call(x)", " z = f32[] call(y)"}) {
      text << call << ", to_apply=c" << i - 1 << (i > 1 ? "_" : "");
    }
    text << " }\n";
  }
  return MeasureModule(*ParseModule(text.text()).value());
}

TEST(StatsTest, CallsMultiply) { EXPECT_EQ(MeasureDoublingCalls(40).cost.flops, 0x1p40); }

TEST(StatsTest, HugeAmountsStayNumbers) {
  const StatsReport report = {.after = MeasureDoublingCalls(3000)};
  EXPECT_EQ(report.after.cost.flops, kMaxAmount);
  Output json;
  PrintStatsJson(report, json);
  EXPECT_THAT(std::string(json.text()), testing::HasSubstr("\"flops\":1e+150"));
}

}  // namespace
}  // namespace hlo
