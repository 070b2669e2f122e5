// The evaluator's budgets and hooks, and the kernels that are checked by a property. The values of
// single opcodes are in testdata/lib/eval.

#include "lib/eval/evaluator.h"

#include <cmath>
#include <complex>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/eval/random_literal.h"
#include "lib/types/literal_text.h"
#include "parser/parser.h"

namespace hlo {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

absl::StatusOr<Literal> EvaluateText(std::string_view text,
                                     absl::Span<const Literal> arguments = {},
                                     EvaluatorOptions options = {}) {
  HLO_ASSIGN_OR_RETURN(const std::unique_ptr<Module> module,
                       ParseModule(StrCat("HloModule test\n", text)));
  return Evaluator(std::move(options)).Evaluate(*module->entry(), arguments);
}

std::string Outcome(const absl::StatusOr<Literal>& value) {
  return value.ok() ? ToString(*value) : std::string(MessageOf(value.status()));
}

// Each value takes 4000 bytes.
std::string ChainOfNegations(std::string_view root) {
  return StrCat(R"(ENTRY main {
    a = f32[1000] iota(), iota_dimension=0
    b = negate(a)
    c = negate(b)
    d = negate(c)
    ROOT root = )",
                root, "\n}");
}

TEST(EvaluatorTest, FreesValuesAfterTheirLastUse) {
  EXPECT_TRUE(EvaluateText(ChainOfNegations("negate(d)"), {}, {.max_memory = 17000}).ok());
  const std::string all_alive =
      ChainOfNegations("f32[4000] concatenate(a, b, c, d), dimensions={0}");
  const absl::Status status = EvaluateText(all_alive, {}, {.max_memory = 17000}).status();
  EXPECT_TRUE(absl::IsResourceExhausted(status));
  EXPECT_THAT(MessageOf(status), HasSubstr("needs 32000 bytes"));
}

TEST(EvaluatorTest, CountsSharedDataOnce) {
  const absl::StatusOr<Literal> value = EvaluateText(R"(ENTRY main {
    x = f32[1000] iota(), iota_dimension=0
    many = tuple(x, x, x, x, x, x, x, x)
    same = get-tuple-element(many), index=1
    negated = negate(same)
    ROOT all = tuple(many, negated)
  })",
                                                     {}, {.max_memory = 17000});
  EXPECT_TRUE(value.ok()) << value.status();
}

// `depth` computations, each of which hands its parameter to the one before it by `caller`.
std::string EvaluateNested(int depth, std::string_view caller) {
  std::string text = "level0 { x = s32[] parameter(0) ROOT y = negate(x) }\n";
  for (int i = 1; i < depth; ++i) {
    text += StrCat("level", i, " { x = s32[] parameter(0) ROOT y = s32[] ", caller, "level", i - 1,
                   " }\n");
  }
  return Outcome(EvaluateText(text, {Literal::IntScalar(ElementType::kS32, 7)}));
}

TEST(EvaluatorTest, CallsNestToAnyDepth) {
  EXPECT_EQ(EvaluateNested(20000, "call(x), to_apply="), "s32[] -7");
}

TEST(EvaluatorTest, LimitsTheNestingOfMaps) {
  EXPECT_EQ(EvaluateNested(66, "map(x), to_apply="), "s32[] -7");
  EXPECT_THAT(EvaluateNested(67, "map(x), to_apply="), HasSubstr("nested more than 64 deep"));
}

TEST(EvaluatorTest, RefusesArgumentsThatDoNotFit) {
  constexpr std::string_view kText = "ENTRY main { ROOT x = f32[] parameter(0) }";
  EXPECT_THAT(Outcome(EvaluateText(kText)), HasSubstr("needs 1 values, but got 0"));
  EXPECT_THAT(Outcome(EvaluateText(kText, {Literal::IntScalar(ElementType::kS32, 1)})),
              HasSubstr("is not a f32[]"));
}

TEST(EvaluatorTest, GivesOneInstructionItsOwnShape) {
  const auto module = ParseModule(R"(HloModule test
    ENTRY main {
      m = f32[2,2] constant({{1, 2}, {3, 4}})
      ROOT t = bf16[2,2]{0,1} transpose(m), dimensions={1,0}
    })");
  ASSERT_TRUE(module.ok());
  const Instruction& root = *(*module)->entry()->root();
  const absl::StatusOr<Literal> value = Evaluator().Evaluate(root, {root.operand(0)->literal()});
  ASSERT_TRUE(value.ok());
  EXPECT_EQ(value->shape(), root.shape());
  EXPECT_EQ(value->GetDouble(1), 3);
}

constexpr std::string_view kWithCustomCall = R"(
  plus {
    a = f32[] parameter(0)
    b = f32[] parameter(1)
    magic = f32[] custom-call(), custom_call_target="magic"
    scaled = multiply(b, magic)
    ROOT sum = add(a, scaled)
  }
  ENTRY main {
    v = f32[2] constant({1, 2})
    zero = f32[] constant(0)
    ROOT total = reduce(v, zero), dimensions={0}, to_apply=plus
  })";

absl::StatusOr<Literal> AlwaysTen(const Instruction& instruction,
                                  absl::Span<const Literal> /*operands*/) {
  return Literal::Scalar(instruction.element_type(), 10);
}

TEST(EvaluatorTest, AsksForStandIns) {
  EXPECT_TRUE(absl::IsUnimplemented(EvaluateText(kWithCustomCall).status()));
  EvaluatorOptions options = {.stand_in = AlwaysTen};
  EXPECT_EQ(Outcome(EvaluateText(kWithCustomCall, {}, options)), "f32[] 30");
  options.prefers_stand_in = [](const Instruction& x) { return x.name() == "zero"; };
  EXPECT_EQ(Outcome(EvaluateText(kWithCustomCall, {}, options)), "f32[] 40");
}

TEST(EvaluatorTest, ObservesAllButReducers) {
  std::vector<std::string> seen;
  EvaluatorOptions options = {.stand_in = AlwaysTen};
  options.observer = [&](const Instruction& instruction, absl::Span<const Literal> operands,
                         const Literal& value) {
    seen.push_back(StrCat(instruction.name(), '/', operands.size(), ' ', value));
  };
  ASSERT_TRUE(EvaluateText(kWithCustomCall, {}, options).ok());
  EXPECT_THAT(seen, ElementsAre("v/0 f32[2] {1, 2}", "zero/0 f32[] 0", "total/2 f32[] 30"));
}

TEST(EvaluatorTest, RngHasTheDistributionAskedFor) {
  const auto moments = [](std::string_view distribution) {
    const Literal x =
        EvaluateText(StrCat("ENTRY main { a = f32[] constant(2) b = f32[] constant(8)",
                            " ROOT x = f32[4000] rng(a, b), distribution=", distribution, " }"))
            .value();
    double sum = 0;
    double squares = 0;
    for (const double value : x.data<float>()) {
      sum += value / 4000;
      squares += value * value / 4000;
    }
    return std::vector<double>{sum, std::sqrt(squares - sum * sum)};
  };
  using ::testing::DoubleNear;
  EXPECT_THAT(moments("rng_uniform"), ElementsAre(DoubleNear(5, 0.1), DoubleNear(1.73, 0.1)));
  EXPECT_THAT(moments("rng_normal"), ElementsAre(DoubleNear(2, 0.5), DoubleNear(8, 0.5)));
}

// The loss is `sum(g * batch_norm(x, scale, offset))`.
TEST(EvaluatorTest, BatchNormGradMatchesFiniteDifferences) {
  constexpr std::string_view kText = R"(ENTRY main {
    x = f64[3,2,2] parameter(0)
    scale = f64[2] parameter(1)
    offset = f64[2] parameter(2)
    g = f64[3,2,2] parameter(3)
    trained = batch-norm-training(x, scale, offset), epsilon=0.01, feature_index=1
    y = get-tuple-element(trained), index=0
    mean = get-tuple-element(trained), index=1
    variance = get-tuple-element(trained), index=2
    loss = f64[] dot(y, g), lhs_contracting_dims={0,1,2}, rhs_contracting_dims={0,1,2}
    gradients = batch-norm-grad(x, scale, mean, variance, g), epsilon=0.01, feature_index=1
    ROOT both = tuple(loss, gradients)
  })";
  const Shape array = Shape::Array(ElementType::kF64, {3, 2, 2});
  const Shape features = Shape::Array(ElementType::kF64, {2});
  const std::vector<Literal> point = {RandomLiteral(array, 1), RandomLiteral(features, 2),
                                      RandomLiteral(features, 3), RandomLiteral(array, 4)};
  const Literal gradients = EvaluateText(kText, point).value().elements()[1];
  const auto loss_after = [&](int argument, int64_t i, double step) {
    std::vector<Literal> moved = point;
    moved[argument].SetDouble(i, point[argument].GetDouble(i) + step);
    return EvaluateText(kText, moved).value().elements()[0].GetDouble(0);
  };
  constexpr double kStep = 1e-5;
  for (int argument = 0; argument < 3; ++argument) {
    for (int64_t i = 0; i < point[argument].shape().element_count(); ++i) {
      const double rise = loss_after(argument, i, kStep) - loss_after(argument, i, -kStep);
      EXPECT_NEAR(gradients.elements()[argument].GetDouble(i), rise / (2 * kStep), 1e-7);
    }
  }
}

struct SolveVariant {
  bool left_side;
  bool lower;
  bool unit_diagonal;
  std::string_view transpose;

  // An element of op(a), for 3x3 matrices.
  std::complex<double> At(const Literal& a, int batch, int row, int column) const {
    if (transpose != "NO_TRANSPOSE") std::swap(row, column);
    if (row == column && unit_diagonal) return 1;
    if (lower ? row < column : row > column) return 0;
    const std::complex<double> z = a.GetComplex(batch * 9 + row * 3 + column);
    return transpose == "ADJOINT" ? std::conj(z) : z;
  }
};

void ExpectSolves(ElementType type, const SolveVariant& variant) {
  const int rows = variant.left_side ? 3 : 2;
  const int columns = 5 - rows;
  const Literal a = RandomLiteral(Shape::Array(type, {2, 3, 3}), 1, RandomKind::kPositive);
  const Literal b = RandomLiteral(Shape::Array(type, {2, rows, columns}), 2);
  const std::string text = StrCat(
      "ENTRY main { a = ", a.shape(), " parameter(0) b = ", b.shape(), " parameter(1) ",
      "ROOT x = triangular-solve(a, b), left_side=", variant.left_side, ", lower=", variant.lower,
      ", unit_diagonal=", variant.unit_diagonal, ", transpose_a=", variant.transpose, " }");
  const Literal x = EvaluateText(text, {a, b}).value();
  for (int i = 0; i < 12; ++i) {
    const int batch = i / 6;
    const int row = i % 6 / columns;
    const int column = i % columns;
    std::complex<double> sum = 0;
    for (int k = 0; k < 3; ++k) {
      sum += variant.left_side
                 ? variant.At(a, batch, row, k) * x.GetComplex(batch * 6 + k * columns + column)
                 : x.GetComplex(batch * 6 + row * columns + k) * variant.At(a, batch, k, column);
    }
    EXPECT_LT(std::abs(sum - b.GetComplex(i)), 1e-9) << text;
  }
}

TEST(EvaluatorTest, TriangularSolveSolvesEveryVariant) {
  for (const ElementType type : {ElementType::kF64, ElementType::kC128}) {
    for (const std::string_view transpose : {"NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"}) {
      for (int flags = 0; flags < 8; ++flags) {
        ExpectSolves(type, {(flags & 1) != 0, (flags & 2) != 0, (flags & 4) != 0, transpose});
      }
    }
  }
}

}  // namespace
}  // namespace hlo
