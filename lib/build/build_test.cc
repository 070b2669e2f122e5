#include "lib/build/build.h"

#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/eval/evaluator.h"
#include "lib/print/printer.h"
#include "lib/rewrite/builder.h"
#include "lib/verify/verifier.h"

namespace hlo {
namespace {

using enum ElementType;
using testing::HasSubstr;

// The value as text, or the error in building it.
std::string Compute(const Value& value, int64_t* instruction_count = nullptr) {
  Module module("m");
  Computation* entry = module.NewComputation("main");
  Builder builder(*entry);
  entry->set_root(builder.Build(value));
  if (!builder.status().ok()) return std::string(MessageOf(builder.status()));
  module.set_entry(module.AddComputation(entry));
  EXPECT_EQ(Verify(module), absl::OkStatus()) << ToString(module);
  if (instruction_count != nullptr) *instruction_count = module.instruction_count();
  const absl::StatusOr<Literal> result = Evaluator().Evaluate(*entry, {});
  if (!result.ok()) return result.status().ToString();
  std::vector<double> elements;
  for (int64_t i = 0; i < result->shape().element_count(); ++i) {
    elements.push_back(result->GetDouble(i));
  }
  return StrCat(result->shape().ToStringWithoutLayout(), ' ', StrJoin(elements, " "));
}

Value Count(int64_t size) { return Iota(kF32, {size}, 0); }

TEST(Values, NumbersScalarsAndUnitSizesStretch) {
  EXPECT_EQ(Compute(1 + 2 * Count(3)), "f32[3] 1 3 5");
  EXPECT_EQ(Compute(ExpandDim(Count(2), -1) * 10 + Count(3)), "f32[2,3] 0 1 2 10 11 12");
  EXPECT_EQ(Compute(Select(Count(3) >= 1, Count(3), -0.5)), "f32[3] -0.5 1 2");
  EXPECT_EQ(Compute(Iota(kBF16, {2}, 0) + Count(2)), "f32[2] 0 2");
}

TEST(Values, IntegersAreExactOrRefused) {
  EXPECT_EQ(Compute(Scalar(kU64, UINT64_MAX - 2) & 7), "u64[] 5");
  EXPECT_EQ(Scalar(kU8, 256).status(), Error("u8 cannot hold 256"));
  EXPECT_EQ(Scalar(kU64, -1).status(), Error("u64 cannot hold -1"));
  EXPECT_EQ(Scalar(kS32, 0.5).status(), Error("s32 cannot hold 0.5"));
}

TEST(Values, MisfitsAreErrors) {
  EXPECT_THAT(Compute(Count(3) + Count(4)), HasSubstr("sizes differ"));
  EXPECT_THAT(Compute(Count(3) + Iota(kS32, {3}, 0)), HasSubstr("f32[3] and s32[3]"));
  EXPECT_THAT(Compute(Reshape(Count(3), {2})), HasSubstr("element count"));
  EXPECT_THAT(Compute(Value(1) + 2), HasSubstr("plain number"));
  EXPECT_THAT(Compute(Squeeze(Count(1), 3)), HasSubstr("has no dimension 3"));
  EXPECT_THAT(Compute(Apply(Opcode::kExp, {Count(3)}, {}, Shape::Array(kF32, {4}))),
              HasSubstr("gives f32[3], but was to give f32[4]"));
}

TEST(Values, EqualConstantsAreBuiltOnce) {
  int64_t count = 0;
  EXPECT_EQ(Compute(1 / (1 + Count(2)), &count), "f32[2] 1 0.5");
  EXPECT_EQ(count, 5);
}

TEST(Values, LongChainsDoNotOverflowTheStack) {
  Value x = Scalar(kS32, 1);
  for (int i = 0; i < 30'001; ++i) x = -x;
  EXPECT_EQ(Compute(x), "s32[] -1");
}

TEST(Loops, CaptureThroughEveryLevel) {
  const Value weights = Count(3) + 1;
  const Value sum = For(3, Scalar(kF32, 0), [&](Value i, Value outer) {
    return For(2, outer, [&](Value j, Value inner) {
      return inner + Reshape(DynamicSliceIn(weights, 0, i), {}) * Convert(j + 1, kF32);
    });
  });
  EXPECT_EQ(Compute(sum), "f32[] 18");
}

TEST(Loops, CarryTuples) {
  const Value one = Scalar(kS32, 1);
  const Value fibonacci = While(
      Tuple({one, one}), [](Value pair) { return pair[1] < 50; },
      [](Value pair) {
        return Tuple({pair[1], pair[0] + pair[1]});
      });
  EXPECT_EQ(Compute(fibonacci[1]), "s32[] 55");
}

TEST(Loops, AnErrorInTheBodyIsTheErrorOfTheResult) {
  const auto nested = [](Value, Value x) {
    return For(2, x, [](Value i, Value y) { return y + i; });
  };
  EXPECT_THAT(Compute(Exp(For(2, Count(3), nested))), HasSubstr("f32[3] and s32[3]"));
  EXPECT_THAT(Compute(For(2, Count(3), [](Value, Value) { return Count(4); })),
              HasSubstr("is f32[4], but must be f32[3]"));
}

TEST(Loops, AnArgumentMustNotEscape) {
  Value escaped;
  For(2, Count(3), [&](Value, Value x) { return escaped = x; });
  EXPECT_THAT(Compute(-escaped), HasSubstr("outside"));
}

TEST(Functions, BranchesCallsAndFusionsCapture) {
  const Value x = Count(2) + 1;
  const auto twice = [&] { return x + x; };
  EXPECT_EQ(Compute(If(Sum(x, {0}) > 5, twice, [&] { return -x; })), "f32[2] -1 -2");
  EXPECT_EQ(Compute(Call("twice", twice)), "f32[2] 2 4");
  EXPECT_EQ(Compute(Fuse(FusionKind::kLoop, twice)), "f32[2] 2 4");
}

TEST(Reductions, TakeLambdasOverTuples) {
  const Value x = Abs(Count(4) - 2);
  const Value least =
      Reduce(Tuple({x, Iota(kS32, {4}, 0)}), Tuple({Scalar(kF32, kInfinity), Scalar(kS32, -1)}),
             {0}, [](Value a, Value b) {
               return Tuple({Min(a[0], b[0]), Select(a[0] <= b[0], a[1], b[1])});
             });
  EXPECT_EQ(Compute(least[1]), "s32[] 2");
  EXPECT_EQ(Compute(Sort(x, 0, [](Value a, Value b) { return a > b; })), "f32[4] 2 1 1 0");
}

TEST(Matrices, MultiplyInBatches) {
  const Value m = Reshape(Count(4), {1, 2, 2});
  EXPECT_EQ(Compute(MatMul(m, Transposed(m)) - IdentityLike(m)), "f32[1,2,2] 0 3 3 12");
  EXPECT_EQ(Compute(SetColumn(m, 0, Transposed(Row(m, 1)))), "f32[1,2,2] 2 1 3 3");
}

}  // namespace
}  // namespace hlo
