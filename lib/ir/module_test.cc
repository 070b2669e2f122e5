#include "lib/ir/module.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <string>
#include <vector>

#include "lib/ir/name_registry.h"
#include "lib/ir/stack_frames.h"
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

TEST(Module, OutlivesTheFileThatItWasReadFrom) {
  // Long enough that the command would map it.
  const std::string text =
      StrCat("// ", std::string(100'000, '-'), "\nENTRY e { ROOT kept = f32[] parameter(0) }");
  const std::string path = StrCat(::testing::TempDir(), "module_test_", getpid(), ".hlo");
  std::ofstream(path) << text;
  const std::unique_ptr<Module> module = *ParseModuleFile(path);
  std::ofstream emptied(path);
  EXPECT_THAT(ToString(*module), ::testing::HasSubstr("ROOT %kept = f32[] parameter(0)"));
  std::remove(path.c_str());
}

TEST(Module, CopiesTheTextsThatItIsGiven) {
  Module module("m");
  std::string text;
  const auto say = [&text](std::string_view word) -> std::string_view { return text.assign(word); };
  const Operation parameter = {.opcode = Opcode::kParameter, .shape = Shape::Token()};

  Computation* entry = module.NewComputation(say("made"));
  entry->set_execution_thread(say("thread"));
  Instruction* added = entry->Add(parameter, say("added"));
  Instruction* renamed = entry->Add({.opcode = Opcode::kAfterAll, .shape = Shape::Token()});
  renamed->set_name(say("renamed"));
  const Metadata metadata = {.op_name = say("op")};
  added->set_metadata(&metadata);
  added->set_annotations({.backend_config = say("config")});
  Computation* other = module.NewComputation("other");
  other->set_name(say("second"));
  const std::string_view unique = module.UniqueName(say("unique"));
  say("###########");

  EXPECT_THAT((std::vector{entry->name(), entry->execution_thread(), added->name(), renamed->name(),
                           added->op_name(), added->backend_config(), other->name(), unique}),
              ::testing::ElementsAre("made", "thread", "added", "renamed", "op", "config", "second",
                                     "unique"));
  EXPECT_EQ(module.UniqueName("unique"), "unique.1");
}

TEST(Module, CopiesWhatComesFromAnotherModule) {
  std::unique_ptr<Module> from =
      *ParseModule(R"(c = s32[] constant(7), metadata={op_name="seven"})");
  const Instruction& constant = *from->entry()->root();
  Module to("to");
  Instruction* copy = to.NewComputation("e")->Add(constant.operation(), constant.name());
  copy->set_metadata(constant.metadata());
  EXPECT_NE(&copy->literal(), &constant.literal());
  EXPECT_NE(copy->op_name().data(), constant.op_name().data());
  from.reset();
  EXPECT_EQ(StrCat(copy->name(), copy->literal().GetInt(0), copy->op_name()), "c7seven");
}

TEST(Module, AStoredOperationHasItsOwnOperands) {
  const std::unique_ptr<Module> module = *ParseModule("r = f32[] add(f32[] a, f32[] b)");
  Instruction* a = module->FindInstruction("a");
  Instruction* b = module->FindInstruction("b");
  std::vector<Instruction*> list = {b, a};
  const Operation from_list = {.operands = list};
  const Operation from_braces = {.operands = {a, b}};
  list[0] = nullptr;
  EXPECT_THAT(from_list.operands, ::testing::ElementsAre(b, a));
  EXPECT_THAT(from_braces.operands, ::testing::ElementsAre(a, b));
}

TEST(PointerList, SurvivesTheListThatItWasMovedFrom) {
  int items[5] = {};
  std::vector<int*> expected;
  for (int& item : items) {
    expected.push_back(&item);
    auto first = std::make_unique<PointerList<int>>(expected);
    PointerList<int> second = std::move(*first);
    *first = {nullptr, nullptr, nullptr};
    PointerList<int> third;
    third = std::move(second);
    second = *first;
    EXPECT_THAT(third, ::testing::ElementsAreArray(expected));
  }
}

TEST(NameRegistry, AnOpcodeSharesTheNumbersOfItsName) {
  Arena arena;
  NameRegistry registry;
  EXPECT_EQ(registry.Register("add.1", arena), "add.1");
  EXPECT_EQ(registry.Register(Opcode::kAdd, arena), "add");
  EXPECT_EQ(registry.Register(Opcode::kAdd, arena), "add.2");
  EXPECT_EQ(registry.Register("add.2", arena), "add.3");
  for (int n = 4; n <= 100; ++n) {
    EXPECT_EQ(registry.Register(Opcode::kAdd, arena), StrCat("add.", n));
  }
}

TEST(StackFrames, EachFrameHasOneIdHoweverManySiblingsItHas) {
  StackFrames::FrameTable frames;
  for (int round = 0; round < 2; ++round) {
    int32_t id = 0;
    for (const int32_t parent : {0, 1, 400}) {
      for (int32_t location = 1; location <= 200; ++location) {
        EXPECT_EQ(frames.Add({location, parent}), ++id);
      }
    }
  }
  EXPECT_EQ(frames.rows().size(), 600);
}

TEST(Module, RefusesEditsThatWouldBreakIt) {
  const std::unique_ptr<Module> module = *ParseModule("r = f32[] negate(f32[] a)");
  const std::string text = ToString(*module);
  Computation* entry = module->entry();
  Module other("other");
  EXPECT_FALSE(entry->Remove(entry->root()));
  EXPECT_FALSE(entry->Remove(entry->parameter(0)));
  EXPECT_FALSE(module->RemoveComputation(entry));
  EXPECT_FALSE(other.RemoveComputation(entry));
  EXPECT_EQ(other.AddComputation(entry), nullptr);
  EXPECT_EQ(module->AddComputation(entry), entry);
  EXPECT_EQ(ToString(*module), text);
}

}  // namespace
}  // namespace hlo
