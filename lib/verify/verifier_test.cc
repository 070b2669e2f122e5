// Faults that text cannot express, and modules too large for a golden test.

#include "lib/verify/verifier.h"

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "parser/parser.h"

namespace hlo {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view kSoundModule = R"(
HloModule sound, is_scheduled=true
callee {
  p = f32[] parameter(0)
  q = f32[] parameter(1)
  ROOT inner = f32[] negate(q)
}
ENTRY main {
  x = f32[] parameter(0)
  one = f32[] constant(1)
  spare = f32[] sine(x)
  a = f32[] add(x, one)
  b = f32[] negate(a)
  ROOT c = f32[] call(b, b), to_apply=callee
})";

struct Damage {
  std::string_view message;
  std::function<void(Module&)> apply;
};

void Reschedule(Module& module, const std::vector<std::string_view>& names) {
  std::vector<Instruction*> sequence;
  sequence.reserve(names.size());
  for (const std::string_view name : names) sequence.push_back(module.FindInstruction(name));
  module.entry()->set_schedule(sequence);
}

void RemoveNamed(Module& module, std::string_view name) {
  Instruction* instruction = module.FindInstruction(name);
  instruction->parent()->Remove(instruction);
}

void Rewire(Module& module, std::string_view user, std::string_view operand) {
  module.FindInstruction(user)->SetOperand(0, module.FindInstruction(operand));
}

TEST(VerifierTest, FindsWhatAFaultyPassLeavesBehind) {
  const Damage damages[] = {
      {"the module has no entry", [](Module& m) { m.set_entry(nullptr); }},
      {"'main' has no root", [](Module& m) { m.entry()->set_root(m.FindInstruction("inner")); }},
      {"'callee' has no parameter 0", [](Module& m) { RemoveNamed(m, "p"); }},
      {"'x' has lost the number 0",
       [](Module& m) { m.entry()->Add(m.FindInstruction("x")->operation()); }},
      {"'a' has no shape", [](Module& m) { m.FindInstruction("a")->set_shape({}); }},
      {"'one' has the shape s32[], but a value of f32[]",
       [](Module& m) { m.FindInstruction("one")->set_shape(Shape::Scalar(ElementType::kS32)); }},
      {"'b' has the operand parameter 'p', which is in another computation",
       [](Module& m) { Rewire(m, "b", "p"); }},
      {"'b' has the operand sine 'spare', which was removed",
       [](Module& m) {
         Instruction* spare = m.FindInstruction("spare");
         RemoveNamed(m, "spare");
         m.FindInstruction("b")->SetOperand(0, spare);
       }},
      {"'a' is in a cycle with negate 'b'", [](Module& m) { Rewire(m, "a", "b"); }},
      {"'spare' leads into a cycle", [](Module& m) { Rewire(m, "spare", "spare"); }},
      {"is in a cycle with",
       [](Module& m) { m.FindInstruction("a")->AddControlPredecessor(m.FindInstruction("c")); }},
      {"'c' calls 'callee', which is not in the module",
       [](Module& m) { m.RemoveComputation(m.FindComputation("callee")); }},
      {"'c' calls 'main' recursively",
       [](Module& m) { m.FindInstruction("c")->SetCallee(0, m.entry()); }},
      {"negate 'a' has the same name as add 'a'",
       [](Module& m) { m.FindInstruction("b")->set_name("a"); }},
      {"two computations have the name 'callee'", [](Module& m) { m.entry()->set_name("callee"); }},
      {"'spare' is in the schedule of 'main', but not", [](Module& m) { RemoveNamed(m, "spare"); }},
      {"'spare' is not in the schedule exactly once",
       [](Module& m) {
         Reschedule(m, {"x", "one", "a", "b", "c"});
       }},
      {"'b' needs add 'a' to come before it",
       [](Module& m) {
         Reschedule(m, {"x", "one", "spare", "b", "a", "c"});
       }},
  };
  for (const Damage& damage : damages) {
    const absl::StatusOr<std::unique_ptr<Module>> module = ParseModule(kSoundModule);
    ASSERT_EQ(module.status(), absl::OkStatus());
    ASSERT_EQ(Verify(**module), absl::OkStatus());
    damage.apply(**module);
    EXPECT_THAT(std::string(MessageOf(Verify(**module))), HasSubstr(std::string(damage.message)));
  }
}

TEST(VerifierTest, StopsAtTheErrorLimit) {
  const absl::StatusOr<std::unique_ptr<Module>> module = ParseModule(R"(ENTRY main {
    x = f32[] parameter(0)
    first = s32[] negate(x)
    second = s32[] negate(x)
    third = s32[] negate(x)
  })");
  ASSERT_EQ(module.status(), absl::OkStatus());
  EXPECT_THAT(std::string(MessageOf(Verify(**module, {.max_errors = 2}))),
              AllOf(HasSubstr("'second'"), Not(HasSubstr("'third'")),
                    HasSubstr("note: stopped after 2 errors")));
  EXPECT_THAT(std::string(MessageOf(Verify(**module, {.max_errors = 3}))),
              AllOf(HasSubstr("'third'"), Not(HasSubstr("stopped"))));
}

// A long entry, with the instructions `first` and `last` at its ends, after many small
// computations.
std::string LargeModuleText(std::string_view first, std::string_view last) {
  std::string text;
  for (int i = 0; i < 1500; ++i) {
    text += StrCat("sum", i, " {\n a", i, " = f32[] parameter(0)\n b", i,
                   " = f32[] parameter(1)\n r", i, " = f32[] add(a", i, ", b", i, ")\n}\n");
  }
  text += StrCat("ENTRY main {\n v0 = f32[1] parameter(0)\n", first, "\n");
  for (int i = 0; i < 14'000; ++i) {
    text += StrCat(" v", i + 1, " = f32[", (i + 1) % 700 + 1, "] ",
                   i % 700 == 699 ? StrCat("slice(v", i, "), slice={[0:1]}")
                                  : StrCat("concatenate(v", i, ", v0), dimensions={0}"),
                   "\n");
  }
  return StrCat(text, last, "\n}\n");
}

TEST(VerifierThreads, GiveTheVerdictOfOne) {
  const struct {
    std::string_view first, last, message;
  } cases[] = {
      {"", "", ""},
      {"", "bad = s32[1] negate(v0)", "'bad'"},
      {"x = f32[1] all-reduce(v0), to_apply=sum0",
       "y = f32[1] all-reduce(v0), to_apply=sum0, constrain_layout=true",
       "differ in constrain_layout"},
      {"open = f32[1] all-reduce-start(v0), to_apply=sum0", "", "'open'"},
  };
  for (const auto& test : cases) {
    const absl::StatusOr<std::unique_ptr<Module>> module =
        ParseModule(LargeModuleText(test.first, test.last));
    ASSERT_EQ(module.status(), absl::OkStatus());
    const absl::Status verdict = Verify(**module, {.check_structure = false, .threads = 2});
    EXPECT_EQ(verdict, Verify(**module, {.check_structure = false}));
    EXPECT_EQ(verdict.ok(), test.message.empty());
    EXPECT_THAT(std::string(MessageOf(verdict)), HasSubstr(test.message));
  }
}

// At this size, recursion overflows the stack and a quadratic check takes minutes.
TEST(VerifierTest, TakesDeepCallsLongChainsAndWideTuples) {
  constexpr int kCount = 100'000;
  const Shape scalar = Shape::Scalar(ElementType::kF32);
  Module module("large");
  Computation* computation = nullptr;
  for (int depth = 0; depth < kCount; ++depth) {
    Computation* callee = std::exchange(computation, module.NewComputation("level"));
    Instruction* value = computation->Add({Opcode::kParameter, scalar});
    if (depth > 0) value = computation->Add({Opcode::kCall, scalar, {value}, {}, {callee}});
    computation->set_root(value);
    module.AddComputation(computation);
  }
  module.set_entry(computation);
  std::vector<Instruction*> chain = {computation->root()};
  while (chain.size() < kCount) {
    chain.push_back(computation->Add({Opcode::kAdd, scalar, {chain.back(), chain.front()}}));
  }
  computation->set_root(
      computation->Add({Opcode::kTuple, Shape::Tuple(std::vector(kCount, scalar)), chain}));
  EXPECT_EQ(Verify(module), absl::OkStatus());

  chain.back()->set_shape(Shape::Scalar(ElementType::kF16));
  EXPECT_THAT(std::string(MessageOf(Verify(module))), HasSubstr("gives f16[] at index {99999}"));
}

}  // namespace
}  // namespace hlo
