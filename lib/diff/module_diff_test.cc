#include "lib/diff/module_diff.h"

#include <memory>
#include <string>

#include "gtest/gtest.h"
#include "lib/inspect/test_module.h"
#include "lib/print/printer.h"
#include "parser/parser.h"

namespace hlo {
namespace {

// Layers that are all alike, each with a constant and a reducer of its own.
std::string RepetitiveModule(std::string_view stem) {
  constexpr int kLayers = 8;
  Output text;
  text << "HloModule m\n";
  for (int i = 0; i < kLayers; ++i) {
    text << stem << "r." << i
         << " { a = f32[] parameter(0) b = f32[] parameter(1) c = add(a, b) }\n";
  }
  text << "ENTRY e {\n" << stem << "0 = f32[4] parameter(0)\n";
  for (int i = 0; i < kLayers; ++i) {
    const std::string x = StrCat(stem, i);
    text << x << "k = f32[] constant(0)\n"
         << x << "s = reduce(" << x << ", " << x << "k), dimensions={0}, to_apply=" << stem << "r."
         << i << '\n'
         << x << "b = f32[4] broadcast(" << x << "s)\n"
         << x << "unused = negate(" << x << ")\n"
         << x << "twin = negate(" << x << ")\n"
         << stem << i + 1 << " = subtract(" << x << ", " << x << "b)\n";
  }
  text << "}\n";
  return text.Take();
}

std::unique_ptr<Module> Parsed(std::string_view text) { return ParseModule(text).value(); }

// As `name`, `+name` or `-name`.
std::string ChangedNames(const ModuleDiff& diff) {
  std::vector<std::string> names;
  for (const ModuleDiff::ComputationChange& computation : diff.computations) {
    for (const auto& [before, after, aspects, namesakes] : computation.instructions) {
      names.push_back(after == nullptr ? StrCat('-', before->name())
                                       : StrCat(before == nullptr ? "+" : "", after->name()));
    }
  }
  return StrJoin(names, " ");
}

TEST(ModuleDiffTest, NamesAndOrderDoNotCount) {
  const auto module = Parsed(RepetitiveModule("x"));
  EXPECT_EQ(ToString(DiffModules(*module, *Parsed(ToString(*Parsed(RepetitiveModule("y")))))), "");
}

TEST(ModuleDiffTest, AnyOneChangeIsReportedAsOne) {
  for (const std::string& text : {RepetitiveModule("x"), std::string(kTangledModule)}) {
    const auto before = Parsed(text);
    for (const Computation* computation : before->computations()) {
      for (const Instruction* instruction : computation->instructions()) {
        const std::unique_ptr<Module> after = before->Clone();
        after->FindInstruction(instruction->name())->mutable_annotations().backend_config = "new";
        EXPECT_EQ(ChangedNames(DiffModules(*before, *after)), instruction->name());
      }
    }
  }
}

TEST(ModuleDiffTest, AnyTwoChangesAreReportedAsTwo) {
  const auto before = Parsed(RepetitiveModule("x"));
  for (const char* first : {"x1", "x1k", "x2s", "x3b"}) {
    for (const char* second : {"x4k", "x5", "x6b", "x8"}) {
      const std::unique_ptr<Module> after = before->Clone();
      for (const char* name : {first, second}) {
        after->FindInstruction(name)->mutable_annotations().backend_config = "new";
      }
      EXPECT_EQ(ChangedNames(DiffModules(*before, *after)), StrCat(first, ' ', second));
    }
  }
}

// Each operand has a twin, so only the way that it is used tells it apart.
TEST(ModuleDiffTest, SwappedOperandsAreOneChange) {
  const auto with = [](std::string_view operands) {
    return Parsed(StrCat(R"(e {
      x = f32[] parameter(0)  y = f32[] parameter(1)
      a = negate(x)  b = negate(y)  c = negate(x)  d = negate(y)
      other = divide(c, d)  swapped = subtract()",
                         operands, ")  r = add(swapped, other) }"));
  };
  EXPECT_EQ(ChangedNames(DiffModules(*with("a, b"), *with("b, a"))), "swapped");
}

TEST(ModuleDiffTest, UncalledTwinsKeepTheirCallees) {
  const auto with = [](std::string_view value) {
    return Parsed(StrCat("twin { a = f32[] constant(1) }  callee { b = f32[] constant(", value,
                         ") }  caller { c = f32[] call(), to_apply=callee }  e { r = tuple() }"));
  };
  EXPECT_EQ(ChangedNames(DiffModules(*with("1"), *with("2"))), "b");
}

TEST(ModuleDiffTest, DeadConstantCanChange) {
  const auto before = Parsed("e { k = f32[] constant(1) r = s32[] parameter(0) }");
  const auto after = Parsed("e { k = f32[] constant(2) r = s32[] parameter(0) }");
  EXPECT_EQ(ChangedNames(DiffModules(*before, *after)), "k");
}

TEST(ModuleDiffTest, SharingCounts) {
  const auto shared = Parsed("e { a = f32[] constant(1) r = add(a, a) }");
  const auto apart = Parsed("e { a = f32[] constant(1) b = f32[] constant(1) r = add(a, b) }");
  EXPECT_EQ(ChangedNames(DiffModules(*shared, *apart)), "+b r");
  EXPECT_EQ(ChangedNames(DiffModules(*apart, *shared)), "-b r");
}

}  // namespace
}  // namespace hlo
