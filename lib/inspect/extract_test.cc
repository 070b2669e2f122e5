#include "lib/inspect/extract.h"

#include <memory>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/inspect/test_module.h"
#include "lib/print/printer.h"
#include "lib/verify/verifier.h"
#include "parser/parser.h"

namespace hlo {
namespace {

void ExpectValidExtract(const Module& module, std::string_view name) {
  for (const ExtractOptions options : {ExtractOptions{}, {0}, {1}, {3}, {0, 1}, {1, 2}}) {
    const auto part = Extract(module, name, options);
    ASSERT_TRUE(part.ok()) << part.status();
    const std::string text = ToString(**part);
    EXPECT_THAT(text, testing::HasSubstr(StrCat('%', name, ' ')));
    const auto reread = ParseModule(text);
    ASSERT_TRUE(reread.ok()) << reread.status() << text;
    EXPECT_EQ(Verify(**reread), absl::OkStatus()) << text;
  }
}

TEST(ExtractTest, EveryPartIsAValidModule) {
  const auto module = ParseModule(kTangledModule);
  ASSERT_TRUE(module.ok()) << module.status();
  for (const Computation* computation : (*module)->computations()) {
    ExpectValidExtract(**module, computation->name());
    for (const Instruction* instruction : computation->instructions()) {
      ExpectValidExtract(**module, instruction->name());
    }
  }
}

TEST(ExtractTest, ResultOutlivesItsSource) {
  const std::unique_ptr<Module> part =
      Extract(*ParseModule(kTangledModule).value(), "total").value();
  EXPECT_THAT(ToString(*part), testing::HasSubstr("to_apply=%sum, backend_config=\"b\""));
}

}  // namespace
}  // namespace hlo
