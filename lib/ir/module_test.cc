#include "lib/ir/module.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "lib/ir/name_registry.h"
#include "lib/print/printer.h"
#include "parser/parser.h"

namespace hlo {
namespace {

std::vector<std::string> Registered(const std::vector<std::string_view>& wanted) {
  Arena arena;
  NameRegistry registry;
  std::vector<std::string> names;
  names.reserve(wanted.size());
  for (const std::string_view name : wanted) names.emplace_back(registry.Register(name, arena));
  return names;
}

TEST(NameRegistry, ATakenNumberGivesWayToTheSmallestFreeOne) {
  EXPECT_THAT(Registered({"p", "p.1", "p.3", "p", "p.2", "p.1"}),
              ::testing::ElementsAre("p", "p.1", "p.3", "p.2", "p.4", "p.5"));
  EXPECT_THAT(Registered({"a.01", "a.1", "a"}), ::testing::ElementsAre("a.1", "a.0", "a.2"));
  EXPECT_THAT(Registered({"h.9000000000000000000", "h.9000000000000000000", "h.-1", "h."}),
              ::testing::ElementsAre("h.9000000000000000000", "h.0", "h.-1", "h."));
}

TEST(NameRegistry, CountsOnPastOneWord) {
  EXPECT_EQ(Registered(std::vector<std::string_view>(5000, "x")).back(), "x.4999");
}

TEST(Module, ACloneOutlivesItsOriginalAndChoosesTheSameNames) {
  std::unique_ptr<Module> original = *ParseModule(R"(
      HloModule m, is_scheduled=true
      f { ROOT p = s32[2] parameter(0), metadata={op_name="with \"escapes\""} }
      ENTRY e {
        c = s32[2] constant({1, 2})
        n = s32[2] negate(c)
        ROOT r = s32[2] call(c), to_apply=f, control-predecessors={n}
      })");
  const std::string text = ToString(*original);
  const std::unique_ptr<Module> clone = original->Clone();
  EXPECT_EQ(original->UniqueName("n"), "n.1");
  original.reset();
  EXPECT_EQ(ToString(*clone), text);
  EXPECT_EQ(clone->UniqueName("n"), "n.1");
}

}  // namespace
}  // namespace hlo
