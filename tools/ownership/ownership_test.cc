// Whole lives of modules: what they leave behind, and how they share a process. The `threads` stage
// of CI runs this under ThreadSanitizer.

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/eval/evaluator.h"
#include "lib/print/printer.h"
#include "lib/support/intern_table.h"
#include "parser/parser.h"
#include "passes/pipeline.h"
#include "passes/standard_pipeline.h"

namespace hlo {
namespace {

// Its shapes, attributes, shardings, annotations and names all depend on `n`.
std::unique_ptr<Module> NumberedModule(int n) {
  constexpr const char* kText = R"(
      HloModule m$N, frontend_attributes={run="$N"}
      sum$N {
        a = f32[] parameter(0)
        b = f32[] parameter(1)
        ROOT s = f32[] add(a, b)
      }
      twice$N {
        v = f32[$N,2]{0,1:T($N)} parameter(0)
        ROOT w = f32[$N,2] add(v, v), metadata={op_type="type$N" op_name="twice$N"}
      }
      ENTRY e$N {
        x$N = f32[$N,2]{0,1:T($N)} parameter(0), sharding={maximal device=$N}, origin={{"x$N"}}
        one = f32[] constant(1)
        ones = f32[$N,2] broadcast(one), dimensions={}
        doubled = f32[$N,2] call(x$N), to_apply=twice$N, metadata={op_name="call$N"}
        same = f32[$N,2] multiply(doubled, ones), frontend_attributes={n="$N"}
        shifted = f32[$N,2] add(same, ones)
        column = f32[$N,1] slice(shifted), slice={[0:$N], [0:1]}
        zero = f32[] constant(0)
        total = f32[] reduce(column, zero), dimensions={0,1}, to_apply=sum$N
        ROOT r = (f32[], f32[$N,1]) tuple(total, column)
      })";
  return ParseModule(absl::StrReplaceAll(kText, {{"$N", StrCat(n)}})).value();
}

// Gives n ones, and their sum.
Literal ValueOnZeros(const Module& module) {
  const Computation& entry = *module.entry();
  return Evaluator().Evaluate(entry, {Literal::Zeros(entry.parameter(0)->shape())}).value();
}

// Parses, optimizes, evaluates, prints and drops a module.
std::string LiveOnce(int n) {
  const std::unique_ptr<Module> module = NumberedModule(n);
  EXPECT_TRUE(Pipeline::Parse(kStandardPipeline)->Run(*module, {}).value());
  EXPECT_EQ(ValueOnZeros(*module).elements()[0].GetDouble(0), n);
  return ToString(*module);
}

// The first module leaves a few values that the library keeps for all.
int64_t CountAtRest() {
  LiveOnce(2);
  return InternedValueCount();
}

template <typename Work>
void OnFourThreads(Work work) {
  std::vector<std::thread> threads(4);
  for (int i = 0; i < std::ssize(threads); ++i) threads[i] = std::thread(work, i);
  for (std::thread& thread : threads) thread.join();
}

TEST(Ownership, ModulesLeaveNoInternedValueBehind) {
  const int64_t before = CountAtRest();
  for (int n = 3; n < 60; ++n) LiveOnce(n);
  EXPECT_EQ(InternedValueCount(), before);

  std::unique_ptr<Module> module = NumberedModule(60);
  std::unique_ptr<Module> clone = module->Clone();
  module.reset();
  EXPECT_GT(InternedValueCount(), before);
  clone.reset();
  EXPECT_EQ(InternedValueCount(), before);
}

TEST(Ownership, HandlesOutliveTheirModule) {
  const int64_t before = CountAtRest();
  {
    std::unique_ptr<Module> module = NumberedModule(7);
    const Shape made = Shape::Array(ElementType::kF32, {7, 1});
    const Shape read = module->FindInstruction("x7")->shape();
    const Interned<Sharding> sharding = module->FindInstruction("x7")->sharding();
    const Attributes attributes = module->FindInstruction("total")->attributes();
    const Literal value = ValueOnZeros(*module);
    module.reset();
    LiveOnce(8);

    EXPECT_EQ(StrCat(read, ' ', read.Plain()), "f32[7,2]{0,1:T(7)} f32[7,2]{1,0}");
    EXPECT_EQ(sharding->device, 7);
    EXPECT_THAT(attributes.Get(attr::kDimensions), ::testing::ElementsAre(0, 1));
    EXPECT_EQ(value.shape().element(1), made);
    EXPECT_EQ(NumberedModule(7)->FindInstruction("x7")->shape(), read);
  }
  FreeUnusedInternedValues();
  EXPECT_EQ(InternedValueCount(), before);
}

TEST(Ownership, AViewOutlivesAnEditOfItsInstruction) {
  const std::unique_ptr<Module> module = NumberedModule(9);
  Instruction& total = *module->FindInstruction("total");
  total.Set(attr::kDimensions, {91, 92});
  const IntList& dimensions = total.Get(attr::kDimensions);
  total.Set(attr::kDimensions, {0, 1});
  const int64_t count = InternedValueCount();
  FreeUnusedInternedValues();
  ASSERT_EQ(InternedValueCount(), count);
  EXPECT_THAT(dimensions, ::testing::ElementsAre(91, 92));
}

TEST(Ownership, AScopeKeepsWhatWasMadeInIt) {
  const int64_t before = CountAtRest();
  {
    const InterningScope scope;
    const absl::Span<const int64_t> sizes = Shape::Array(ElementType::kS8, {93}).dimensions();
    FreeUnusedInternedValues();
    ASSERT_EQ(InternedValueCount(), before + 1);
    EXPECT_THAT(sizes, ::testing::ElementsAre(93));
  }
  FreeUnusedInternedValues();
  EXPECT_EQ(InternedValueCount(), before);
}

// The threads go through the same modules out of step, so one frees what another is asking for.
TEST(Threads, WorkOnSeparateModules) {
  constexpr int kModules = 12;
  const int64_t before = CountAtRest();
  std::vector<std::string> expected(kModules);
  for (int i = 0; i < kModules; ++i) expected[i] = LiveOnce(2 + i);
  OnFourThreads([&](int thread) {
    for (int step = 0; step < kModules; ++step) {
      const int i = (step + thread) % kModules;
      EXPECT_EQ(LiveOnce(2 + i), expected[i]);
    }
  });
  FreeUnusedInternedValues();
  EXPECT_EQ(InternedValueCount(), before);
}

TEST(Threads, ReadOneModuleAndEditItsClones) {
  const std::string expected = LiveOnce(5);
  const std::unique_ptr<const Module> module = NumberedModule(5);
  OnFourThreads([&](int /*thread*/) {
    EXPECT_EQ(ValueOnZeros(*module).elements()[0].GetDouble(0), 5);
    const std::unique_ptr<Module> clone = module->Clone();
    EXPECT_TRUE(Pipeline::Parse(kStandardPipeline)->Run(*clone, {}).value());
    EXPECT_EQ(ToString(*clone), expected);
  });
}

TEST(Threads, MakeAndFreeShapesWithoutAModule) {
  const int64_t before = CountAtRest();
  OnFourThreads([](int /*thread*/) {
    for (int i = 0; i < 500; ++i) {
      const Shape tuple = Shape::Tuple({Shape::Array(ElementType::kU8, {i % 3}, /*dynamic=*/1)});
      FreeUnusedInternedValues();
      EXPECT_EQ(tuple.Plain().element(0), Shape::Array(ElementType::kU8, {i % 3}));
    }
  });
  FreeUnusedInternedValues();
  EXPECT_EQ(InternedValueCount(), before);
}

}  // namespace
}  // namespace hlo
