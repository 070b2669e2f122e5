// What -O must keep beyond values: the buffers of a backend, and the size of its input.

#include "passes/standard_pipeline.h"

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"
#include "lib/analysis/conventions.h"
#include "lib/generate/generator.h"
#include "lib/print/printer.h"
#include "lib/rewrite/growth.h"
#include "parser/parser.h"
#include "passes/pipeline.h"

namespace hlo {
namespace {

void Optimize(Module& module) {
  const PassResult result = Pipeline::Parse(kStandardPipeline)->Run(module, {.verify_each = true});
  ASSERT_TRUE(result.ok()) << result.status();
}

// By name: each copy with its shape, and each instruction that overwrites or hands on its operands
// with those. Views are left out, since they may give way to what they stand for.
std::map<std::string, std::string> ListBuffers(const Module& module) {
  std::map<std::string, std::string> buffers;
  for (const Computation* computation : module.computations()) {
    if (computation->is_fused()) continue;
    for (const Instruction* x : computation->instructions()) {
      if (x->Is(Opcode::kCopy)) buffers[std::string(x->name())] = StrCat("copy to ", x->shape());
      const int64_t taken = x->Is(Opcode::kTuple) || x->Is(Opcode::kSort)
                                ? x->operand_count()
                                : x->Is(Opcode::kDynamicUpdateSlice);
      for (int64_t i = 0; i < taken; ++i) {
        const Instruction& operand = *x->operand(i);
        if (!IsView(operand)) buffers[StrCat(x->name(), '#', i)] = operand.name();
      }
    }
  }
  return buffers;
}

TEST(StandardPipeline, KeepsTheBuffersAndCallsOfABackend) {
  int tried = 0;
  for (uint64_t seed = 0; seed < 80; ++seed) {
    const std::unique_ptr<Module> module = ParseModule(GenerateModule(seed)).value();
    if (!module->config().is_scheduled) continue;
    ++tried;
    ASSERT_TRUE(Pipeline::Parse("flatten-call-graph,fix(tuple-simplifier,dce)")->Run(*module).ok());
    const std::map<std::string, std::string> before = ListBuffers(*module);
    const std::unique_ptr<Module> original = module->Clone();
    Optimize(*module);
    for (const auto& [place, buffer] : ListBuffers(*module)) {
      // A value may be computed in another way, into a buffer that is as much its own.
      const Instruction* value = module->FindInstruction(buffer);
      const bool is_new = value != nullptr && original->FindInstruction(buffer) == nullptr &&
                          !value->Is(Opcode::kConstant);
      if (before.contains(place) && !is_new) {
        EXPECT_EQ(buffer, before.at(place)) << "seed " << seed << ", " << place;
      }
    }
    for (const Computation* computation : module->computations()) {
      EXPECT_LE(computation->call_sites().size(), 1) << "seed " << seed;
    }
  }
  EXPECT_GE(tried, 8);
}

TEST(StandardPipeline, SkippingWhatHasNotChangedGivesTheSameText) {
  std::vector<PassInfo> forgetful = BuiltInPasses();
  for (PassInfo& info : forgetful) {
    info.configure = [configure = info.configure](const auto& settings) {
      absl::StatusOr<Pass> pass = configure(settings);
      pass->function = [run = pass->function](Module& module, PassContext context) {
        context.last_run = nullptr;
        return run(module, context);
      };
      return pass;
    };
  }
  const Pipeline skipping = Pipeline::Parse(kStandardPipeline).value();
  const Pipeline thorough = Pipeline::Parse(kStandardPipeline, forgetful).value();
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const std::unique_ptr<Module> module = ParseModule(GenerateModule(seed)).value();
    const std::unique_ptr<Module> copy = module->Clone();
    ASSERT_TRUE(skipping.Run(*module).ok() && thorough.Run(*copy).ok()) << "seed " << seed;
    EXPECT_EQ(ToString(*module), ToString(*copy)) << "seed " << seed;
  }
}

constexpr int kRepeats = 100;

// `line` once for each number, which stands for `#`; `@` is the next.
std::string Repeated(std::string_view line, std::string_view separator = "\n") {
  std::vector<std::string> lines;
  lines.reserve(kRepeats);
  for (int i = 0; i < kRepeats; ++i) {
    lines.push_back(
        absl::StrReplaceAll(std::string(line), {{"#", StrCat(i)}, {"@", StrCat(i + 1)}}));
  }
  return StrJoin(lines, separator);
}

std::string LargeConstant() {
  return StrCat("big = f32[", 10 * kRepeats, "] constant({", Repeated("#,1,2,3,4,5,6,7,8,9", ","),
                "})\n");
}

// Control edges, and bytes of constants and configs.
int64_t Bulk(const Module& module) {
  int64_t bulk = 0;
  for (const Computation* computation : module.computations()) {
    bulk += DataBytes(*computation);
    for (const Instruction* x : computation->instructions())
      bulk += std::ssize(x->control_predecessors());
  }
  return bulk;
}

void ExpectNoGrowth(const std::string& computations) {
  const std::unique_ptr<Module> module = ParseModule("HloModule m\n" + computations).value();
  const int64_t before = Bulk(*module);
  Optimize(*module);
  EXPECT_LE(Bulk(*module), 2 * before);
}

TEST(StandardPipeline, KeepsWhatOrdersManyAfterMany) {
  ExpectNoGrowth(StrCat("ENTRY e { x = f32[4] parameter(0)\n t = tuple(x)\n",
                        Repeated("a# = f32[4] custom-call(x), custom_call_target=\"a#\""),
                        "\ng = get-tuple-element(t), index=0, control-predecessors={",
                        Repeated("a#", ","), "}\n",
                        Repeated("b# = f32[4] custom-call(g), custom_call_target=\"b#\""),
                        "\nROOT r = tuple(", Repeated("b#", ","), ") }"));
}

TEST(StandardPipeline, DoesNotSinkALargeConstantIntoManyLoops) {
  const std::string head = StrCat("p = (s32[], f32[4], f32[", 10 * kRepeats,
                                  "]) parameter(0)\n i = get-tuple-element(p), index=0\n");
  ExpectNoGrowth(StrCat("condition { ", head,
                        "k = s32[] constant(3)\n ROOT r = compare(i, k), direction=LT }\n",
                        Repeated(StrCat("body# { ", head, R"(x = get-tuple-element(p), index=1
          q = get-tuple-element(p), index=2
          one = s32[] constant(1)
          j = add(i, one)
          y = f32[4] custom-call(x, q), custom_call_target="k#"
          ROOT r = tuple(j, y, q) })")),
                        "\nENTRY e { x0 = f32[4] parameter(0)\n z = s32[] constant(0)\n",
                        LargeConstant(), Repeated(R"(t# = tuple(z, x#, big)
          w# = while(t#), condition=condition, body=body#
          x@ = get-tuple-element(w#), index=1)"),
                        "}"));
}

TEST(StandardPipeline, DoesNotInlineLargeDataManyTimes) {
  const std::string call = "y = f32[4] custom-call(x), custom_call_target=\"k\"";
  for (const std::string& body :
       {StrCat(call, ", backend_config=\"", std::string(size_t{40} * kRepeats, 'a'), '"'),
        StrCat(LargeConstant(), absl::StrReplaceAll(call, {{"(x)", "(x, big)"}}))}) {
    ExpectNoGrowth(StrCat("f { x = f32[4] parameter(0)\n", body,
                          "}\nENTRY e { x0 = f32[4] parameter(0)\n",
                          Repeated("x@ = call(x#), to_apply=f"), "}"));
  }
}

}  // namespace
}  // namespace hlo
