#include "lib/inspect/line_diff.h"

#include <cstdio>
#include <random>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "lib/support/lines.h"

namespace hlo {
namespace {

std::string UnifiedDiff(std::string_view before, std::string_view after) {
  Output out;
  PrintUnifiedDiff({"a", before}, {"b", after}, out);
  return out.Take();
}

// As `patch` does, but with no fuzz.
std::string Patched(std::string_view text, std::string_view diff) {
  const std::vector<std::string_view> lines = SplitLines(text);
  Output out;
  size_t next = 0;
  for (const std::string_view line : SplitLines(diff)) {
    if (line == "--- a" || line == "+++ b") continue;
    size_t start = 0;
    size_t count = 0;
    if (std::sscanf(std::string(line).c_str(), "@@ -%zu,%zu", &start, &count) == 2) {
      while (next < start - (count > 0 ? 1 : 0)) out << lines.at(next++) << '\n';
      continue;
    }
    if (line[0] != '+') {
      EXPECT_EQ(line.substr(1), lines.at(next++));
    }
    if (line[0] != '-') out << line.substr(1) << '\n';
  }
  while (next < lines.size()) out << lines[next++] << '\n';
  return out.Take();
}

TEST(LineDiffTest, EqualTextsGiveNothing) { EXPECT_EQ(UnifiedDiff("x\n", "x\n"), ""); }

TEST(LineDiffTest, HunkHasContextAndNamesItsComputation) {
  EXPECT_EQ(
      UnifiedDiff("%f () -> f32[] {\n1\n2\n3\n4\n5\n}\n", "%f () -> f32[] {\n1\n2\n3\n4\nV\n}\n"),
      "--- a\n+++ b\n@@ -3,5 +3,5 @@ %f\n 2\n 3\n 4\n-5\n+V\n }\n");
}

TEST(LineDiffTest, AlignsLinesThatRepeat) {
  EXPECT_EQ(UnifiedDiff("a\n}\nb\n}\n", "c\n}\nd\n}\n"),
            "--- a\n+++ b\n@@ -1,4 +1,4 @@\n-a\n+c\n }\n-b\n+d\n }\n");
}

TEST(LineDiffTest, PatchRestoresTheNewText) {
  std::mt19937 random(1);
  const auto text = [&](size_t lines, size_t kinds) {
    std::string result;
    while (lines-- > 0) result += StrCat(random() % kinds, '\n');
    return result;
  };
  for (int round = 0; round < 300; ++round) {
    const size_t kinds = 1 + random() % 60;
    const std::string middle = text(random() % 12, 1000);
    std::vector<std::string> sides(2);
    for (std::string& side : sides) {
      side = text(random() % (round == 0 ? 3000 : 20), kinds) + middle;
      side += text(random() % 20, kinds);
    }
    ASSERT_EQ(Patched(sides[0], UnifiedDiff(sides[0], sides[1])), sides[1]);
  }
}

}  // namespace
}  // namespace hlo
