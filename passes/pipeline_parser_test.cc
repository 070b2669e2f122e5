#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "passes/pipeline.h"

namespace hlo {
namespace {

struct EchoOptions {
  bool flag = false;
  int64_t count = 7;
  std::string text;
  std::vector<std::string> list;
};

// Appends its options to the module's name.
PassResult RunEcho(Module& module, const PassContext& /*context*/, const EchoOptions& options) {
  module.set_name(StrCat(module.name(), "<", options.flag, " ", options.count, " ", options.text,
                         " ", StrJoin(options.list, "+"), ">"));
  return false;
}

// What the passes of `text` echo, or why it is refused.
std::string Echoed(std::string_view text) {
  PassInfo echo = DescribePass<EchoOptions>("echo", "", RunEcho,
                                            {{"flag", &EchoOptions::flag, ""},
                                             {"count", &EchoOptions::count, ""},
                                             {"text", &EchoOptions::text, ""},
                                             {"list", &EchoOptions::list, ""}});
  echo.short_name = "e";
  const PassInfo plain =
      DescribePass("plain", "", [](Module&, const PassContext&) -> PassResult { return false; });
  const absl::StatusOr<Pipeline> pipeline = Pipeline::Parse(text, {echo, plain});
  if (!pipeline.ok()) return std::string(MessageOf(pipeline.status()));
  Module module("");
  EXPECT_TRUE(pipeline->Run(module, {.verify_input = false}).ok());
  return module.name();
}

TEST(PipelineParserTest, ReadsOptionsOfEachType) {
  EXPECT_EQ(Echoed("echo"), "<false 7  >");
  EXPECT_EQ(Echoed("e{flag count=-3 text=a(b list=x,y}"), "<true -3 a(b x+y>");
  EXPECT_EQ(Echoed("e{flag flag=false text= list=}"), "<false 7  >");
}

TEST(PipelineParserTest, QuotesKeepSpacesBracesAndBackslashes) {
  EXPECT_EQ(Echoed(R"(e{text="x y{2},\d\"\\" flag})"), R"(<true 7 x y{2},\d"\\ >)");
}

TEST(PipelineParserTest, ReadsNestedStepsInOrder) {
  EXPECT_EQ(Echoed(" e{count=1} , fix( e{count=2}, fix(e{count=3}) ),,plain{},"),
            "<false 1  ><false 2  ><false 3  >");
  EXPECT_EQ(Echoed(""), "");
}

TEST(PipelineParserTest, SaysWhatIsWrong) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"ecko", "Pass ecko not found. Did you mean 'echo'?"},
      {"e e", "expected ',' in the pass list, at 'e'"},
      {"e)", "expected ',' in the pass list, at ')'"},
      {"{flag}", "expected the name of a pass"},
      {"e{flag", "expected an option or '}' at the end"},
      {"e{flag,count=1}", "expected a space between options"},
      {"e{text=\"a}", "to end the value of text"},
      {"e{flog}", "echo has no option 'flog'; did you mean 'flag'?"},
      {"e{flag=yes}", "option flag of echo: expected true or false, but got 'yes'"},
      {"e{count=1x}", "expected a 64-bit integer, but got '1x'"},
      {"e{count=99999999999999999999}", "expected a 64-bit integer"},
      {"plain{flag}", "plain has no options, but got 'flag'"},
      {"fix", "expected '(' after fix"},
      {"fix()", "needs at least one pass"},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(Echoed(text), testing::HasSubstr(std::string(message))) << text;
  }
}

TEST(PipelineParserTest, LimitsNesting) {
  std::string text;
  for (int i = 0; i < 100000; ++i) text += "fix(";
  EXPECT_THAT(Echoed(text), testing::HasSubstr("nested over 200 deep"));
}

TEST(PassTableTest, EachNameLeadsToItsOwnPass) {
  const std::vector<PassInfo> passes = BuiltInPasses();
  ASSERT_FALSE(passes.empty());
  for (const PassInfo& pass : passes) {
    EXPECT_EQ(internal::FindPass(passes, pass.name), &pass) << pass.name;
    EXPECT_EQ(internal::FindPass(passes, pass.short_name),
              pass.short_name.empty() ? nullptr : &pass);
    EXPECT_TRUE(pass.configure({}).ok()) << pass.name;
  }
}

}  // namespace
}  // namespace hlo
