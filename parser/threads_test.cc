// Parsing and printing give the same on several threads as on one.

#include "lib/support/threads.h"

#include <sched.h>

#include <string>
#include <string_view>
#include <thread>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/print/printer.h"
#include "parser/parser.h"

namespace hlo {
namespace {

using ::testing::HasSubstr;

constexpr int kCalls = 8000;

// Long enough for both to start threads: many short computations whose names clash, and a long
// one, which has `line` after its call number `place`.
std::string LongModule(int place = 0, std::string_view line = "") {
  Output text;
  text << "HloModule long\n";
  for (int i = 1; i <= kCalls; ++i) {
    text << "f." << i << " {\n  x = f32[16] parameter(0)\n  ROOT y = f32[16] tanh(x), "
         << "metadata={op_name=\"layer " << i << "\"}\n}\n";
  }
  text << "ENTRY main {\n  v.0 = f32[16] constant({1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16})\n";
  for (int i = 1; i <= kCalls; ++i) {
    text << "  v." << i << " = f32[16] call(v." << i - 1 << "), to_apply=f." << i << '\n';
    if (i == place) text << line << '\n';
  }
  text << "}\n";
  return text.Take();
}

// The printed module, or the error.
std::string Reprinted(std::string_view text, int threads) {
  const auto module = ParseModule(text, {.threads = threads});
  if (!module.ok()) return std::string(module.status().message());
  Output out;
  const PrintSummary summary =
      PrintModule(**module, {.large_constants = false, .threads = threads}, out);
  out << summary.elided_constants << " elided";
  return out.Take();
}

TEST(Threads, GiveTheSameText) {
  const std::string text = LongModule();
  ASSERT_GT(text.size(), 1 << 20);
  const std::string expected = Reprinted(text, 1);
  EXPECT_TRUE(expected.ends_with("to_apply=%f.8000\n}\n\n1 elided"));
  // Not EXPECT_EQ, whose diff of texts this long would not end.
  EXPECT_TRUE(Reprinted(text, 2) == expected);
  EXPECT_TRUE(Reprinted(text, 5) == expected);
}

#ifdef __linux__
TEST(Threads, GiveTheSameTextOnOneCore) {
  const std::string text = LongModule();
  std::thread([&] {
    cpu_set_t one = {};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
    EXPECT_EQ(ThreadLimit(0), 1);
    EXPECT_TRUE(Reprinted(text, 2) == Reprinted(text, 1));
  }).join();
}
#endif

TEST(Threads, ReadWhatOnlyOneCan) {
  const std::string text = LongModule(kCalls, "w = negate(tanh(v.1))");
  const std::string expected = Reprinted(text, 1);
  EXPECT_TRUE(expected.ends_with("ROOT %w = f32[16]{0} negate(%tanh.anon)\n}\n\n1 elided"));
  EXPECT_TRUE(Reprinted(text, 2) == expected);
}

TEST(Threads, StayWithinTheirModule) {
  ModuleReader reader(*Source::FromText(LongModule() + LongModule(1, "w = f32[] constant(1)")),
                      {.threads = 3});
  EXPECT_EQ((*reader.Next())->instruction_count(), 3 * kCalls + 1);
  EXPECT_EQ((*reader.Next())->instruction_count(), 3 * kCalls + 2);
  EXPECT_TRUE(reader.done());
}

TEST(Threads, TakeNoCommentForInstructions) {
  std::string comment = "/*\n";
  for (int i = 0; i < 40'000; ++i) comment += StrCat("  c.", i, " = f32[16] negate(v.0)\n");
  EXPECT_TRUE(Reprinted(LongModule(1, comment + "*/"), 4) == Reprinted(LongModule(), 1));
}

TEST(Threads, ReportAFaultWhereItIs) {
  for (const int place : {1, kCalls}) {
    EXPECT_THAT(Reprinted(LongModule(place, "bad = f32[] negate(nothing)"), 2),
                HasSubstr(StrCat(':', 32004 + place, ":20: error: no instruction named")));
  }
  EXPECT_THAT(Reprinted(LongModule(kCalls / 2, "bad = f32[] nagate(v.0)"), 2),
              HasSubstr(":36004:13: error: there is no opcode 'nagate'"));
}

TEST(Threads, ReportTheEarlierOfTwoFaults) {
  EXPECT_THAT(Reprinted(LongModule(kCalls / 2, "a = f32[] negate(nothing) b = f32[] nagate(a)"), 2),
              HasSubstr("no instruction named 'nothing'"));
}

}  // namespace
}  // namespace hlo
