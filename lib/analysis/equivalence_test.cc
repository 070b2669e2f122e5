#include "lib/analysis/equivalence.h"

#include <memory>
#include <string_view>

#include "gtest/gtest.h"
#include "parser/parser.h"

namespace hlo {
namespace {

struct Likeness {
  friend bool operator==(Likeness, Likeness) = default;

  bool value = false;
  bool outline = false;
  bool whole = false;
};

// Of two bodies that have the parameter `p`.
Likeness CompareBodies(std::string_view f, std::string_view g) {
  constexpr std::string_view kOpening = " {\n p = f32[] parameter(0)\n";
  const std::unique_ptr<Module> module =
      ParseModule(StrCat("HloModule m\nf", kOpening, f, "\n}\nENTRY g", kOpening, g, "\n}"))
          .value();
  const Computation& first = *module->FindComputation("f");
  const Computation& second = *module->entry();
  ValueClasses values;
  StructureClasses structures;
  const auto by_id = [](const Computation& callee) { return callee.id(); };
  const Structure a = structures.Of(first, by_id);
  const Structure b = structures.Of(second, by_id);
  return {values.Of(first) == values.Of(second), a.outline == b.outline, a.whole == b.whole};
}

TEST(Equivalence, IgnoresNamesAndMetadata) {
  EXPECT_EQ(CompareBodies("ROOT a = abs(p)", R"(ROOT b = abs(p), metadata={op_name="b"})"),
            (Likeness{.value = true, .outline = true, .whole = true}));
}

TEST(Equivalence, ValueIgnoresSharingAndDeadCode) {
  EXPECT_EQ(CompareBodies("a = abs(p) ROOT r = add(a, a)",
                          "a = abs(p) b = abs(p) dead = floor(p) ROOT r = add(a, b)"),
            Likeness{.value = true});
}

TEST(Equivalence, OutlineIgnoresInessentialConstantsAndControlEdges) {
  EXPECT_EQ(CompareBodies("ROOT c = f32[] constant(2)", "ROOT c = f32[] constant(3)"),
            Likeness{.outline = true});
  EXPECT_EQ(CompareBodies("ROOT c = f32[] constant(1)", "ROOT c = f32[] constant(3)"), Likeness());
  EXPECT_EQ(CompareBodies("ROOT a = abs(p)", "ROOT a = abs(p), control-predecessors={p}"),
            (Likeness{.value = true, .outline = true}));
}

TEST(Equivalence, ElidedConstantsEqualNothing) {
  constexpr std::string_view kElided = "ROOT c = s32[12] constant({...})";
  EXPECT_EQ(CompareBodies(kElided, kElided), Likeness{.outline = true});
}

}  // namespace
}  // namespace hlo
