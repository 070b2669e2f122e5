#include "lib/validate/lazy_values.h"

#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "lib/validate/tolerance.h"
#include "lib/verify/verifier.h"
#include "parser/parser.h"

namespace hlo::validate {
namespace {

// Both `x` and `k` are too large to be computed at once.
constexpr std::string_view kPrelude = R"(HloModule m
sum {
  p = f32[] parameter(0)
  q = f32[] parameter(1)
  ROOT s = f32[] add(p, q)
}
ENTRY main {
  x = f32[4,12,12] parameter(0)
  k = f32[3,6,30] parameter(1)
  starts = s32[4,3,2] parameter(2)
  i = s32[] parameter(3)
  zero = f32[] constant(0)
  half = f32[] constant(0.5)
)";

TEST(LazyValues, GiveWhatTheInterpreterGives) {
  for (const char* root : {
           "f32[4,12,12] clamp(zero, x, half)",
           "s32[4,12,12] bitcast-convert(x)",
           "s32[30,20] iota(), iota_dimension=1",
           "f32[48,12] reshape(x)",
           "f32[24,24]{0,1} bitcast(x)",
           "f32[3,2,6,30] broadcast(k), dimensions={0,2,3}",
           "f32[30,3,6] transpose(k), dimensions={2,0,1}",
           "f32[3,6,30] reverse(k), dimensions={0,2}",
           "f32[2,3,9] slice(k), slice={[1:3], [0:6:2], [4:30:3]}",
           "f32[2,3,9] dynamic-slice(k, i, i, i), dynamic_slice_sizes={2,3,9}",
           "f32[4,12,12] dynamic-update-slice(x, part, i, i, i)",
           "f32[4,12,27] pad(k, half), padding=1_0x0_1_1x-2_-1",
           "f32[4,24,12] concatenate(x, x), dimensions={1}",
           "f32[4,7,3] gather(x, starts), offset_dims={1}, collapsed_slice_dims={1}, "
           "start_index_map={2,1}, operand_batching_dims={0}, start_indices_batching_dims={0}, "
           "index_vector_dim=2, slice_sizes={1,1,7}",
           "f32[6] reduce(k, half), dimensions={2,0}, to_apply=sum",
           "f32[3,3,56] reduce-window(k, zero), to_apply=sum, "
           "window={size=1x3x4 stride=1x2x1 pad=0_0x1_1x0_0 lhs_dilate=1x1x2}",
           "f32[12,4,4] dot(x, x), lhs_batch_dims={1}, rhs_batch_dims={2}, "
           "lhs_contracting_dims={2}, rhs_contracting_dims={1}",
           "f32[4,6,30] convolution(x, k), dim_labels=b0f_0io->b0f, feature_group_count=2, "
           "window={size=3 stride=2 pad=2_1 rhs_dilate=2 rhs_reversal=1}",
           "f32[2,5,12] convolution(x, part), dim_labels=b0f_o0i->b0f, batch_group_count=2, "
           "window={size=8}",
       }) {
    SCOPED_TRACE(root);
    const bool is_kernel = std::string_view(root).find("batch_group") != std::string_view::npos;
    const std::string part = is_kernel ? "both = f32[8,12,12] concatenate(x, x), dimensions={0}\n"
                                         "part = f32[12,8,12] transpose(both), dimensions={1,0,2}"
                                       : "part = f32[2,3,9] slice(k), slice={[0:2], [0:3], [0:9]}";
    const auto module = ParseModule(StrCat(kPrelude, part, "\nROOT r = ", root, "\n}")).value();
    ASSERT_EQ(Verify(*module), absl::OkStatus());

    Comparison comparison(*module, *module, {}, Keeps::kValue, Kinship::kVersions);
    Scratch scratch(*module);
    Trial trial(comparison, Sample(comparison.options, 0), {.max_work = 1 << 28});
    LazyValues values(trial, scratch);
    LazyValues::Ids ids(module->entry()->id_bound());
    for (const Instruction* instruction : module->entry()->instructions()) {
      LazyValues::Ids operands;
      for (const Instruction* operand : instruction->operands())
        operands.push_back(ids[operand->id()]);
      ids[instruction->id()] = instruction->Is(Opcode::kParameter)
                                   ? values.Input(instruction->shape(), instruction->id())
                                   : values.Apply(*instruction, operands).value();
    }
    const Literal lazy = values.Whole(ids[module->entry()->root()->id()]).value();

    std::vector<Literal> arguments;
    for (const Instruction* parameter : module->entry()->parameters()) {
      arguments.push_back(values.Whole(ids[parameter->id()]).value());
    }
    EXPECT_FALSE(
        FindDifference(Evaluator().Evaluate(*module->entry(), arguments).value(), lazy, {}));
  }
}

}  // namespace
}  // namespace hlo::validate
