#include "lib/reduce/reducer.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "lib/inspect/test_module.h"
#include "lib/print/printer.h"
#include "lib/verify/verifier.h"
#include "parser/parser.h"

namespace hlo {
namespace {

// Wants a text that has all the words, and checks that each candidate reads back as valid.
class WordJudge : public ReductionJudge {
 public:
  explicit WordJudge(std::vector<std::string> words) : words_(std::move(words)) {}

  absl::StatusOr<bool> IsInteresting(const ReductionCandidate& candidate) override {
    HLO_ASSIGN_OR_RETURN(const auto reread, ParseModule(candidate.text));
    HLO_RETURN_IF_ERROR(Verify(*reread));
    return std::all_of(words_.begin(), words_.end(), [&](const std::string& word) {
      return candidate.text.find(word) != std::string::npos;
    });
  }

 private:
  std::vector<std::string> words_;
};

struct ReducerCase {
  std::vector<std::string> words;
  int64_t most_instructions;
};

TEST(ReducerTest, ReachesASmallModuleThroughValidOnes) {
  const auto module = ParseModule(kTangledModule);
  ASSERT_TRUE(module.ok()) << module.status();
  const ReducerCase cases[] = {
      {{" divide("}, 3},             // In a fusion in a loop.
      {{" compare("}, 3},            // In a loop's condition.
      {{" cosine("}, 2},             // In a branch.
      {{" power("}, 3},              // In a computation with two callers.
      {{" iota("}, 1},               // In one with none.
      {{" floor("}, 2},              // Dead.
      {{" sqrt("}, 2},               // In an async wrapper.
      {{" sine(", " outfeed("}, 6},  // Far apart.
      {{" while("}, 5},
      {{" while(", " exponential("}, 10},
      {{" fusion(", " exponential("}, 4},
      {{" conditional("}, 8},
      {{" all-reduce-done("}, 6},
      {{"control-predecessors"}, 8},
  };
  for (const auto& [words, most_instructions] : cases) {
    WordJudge judge(words);
    const auto reduced = ReduceModule(**module, judge);
    ASSERT_TRUE(reduced.ok()) << reduced.status();
    const std::string text = ToString(**reduced);
    EXPECT_LE((*reduced)->instruction_count(), most_instructions) << text;
    EXPECT_TRUE(*judge.IsInteresting({**reduced, text, ""}));
  }
}

TEST(ReducerTest, KeepsTheModuleIfNothingSmallerIsInteresting) {
  const auto module = ParseModule(kTangledModule).value();
  WordJudge judge({ToString(*module)});
  EXPECT_EQ(ToString(*ReduceModule(*module, judge).value()), ToString(*module));
}

}  // namespace
}  // namespace hlo
