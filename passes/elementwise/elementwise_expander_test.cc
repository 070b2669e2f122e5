// Measures each formula: against the C library in long double, or bit for bit against the opcode.

#include "passes/elementwise/elementwise_expander.h"

#include <cmath>
#include <limits>
#include <random>

#include "lib/eval/evaluator.h"
#include "lib/rewrite/rewrite_test.h"
#include "lib/types/float_format.h"

namespace hlo {
namespace {

using Exact = long double;

constexpr int kSampleCount = 4096;

// Special values in all pairs; then any bits, moderate sizes, and the neighbourhood of 1, in turn.
Literal FloatSamples(ElementType type, int operand) {
  const double inf = std::numeric_limits<double>::infinity();
  const double largest = LargestFinite(type);
  const double overflow = std::log(largest);
  const double specials[] = {0, DecodeFloat(type, 1), 0.5,     1,   1.5,         2, 2.5,
                             3, overflow + 0.5,       largest, inf, std::nan("")};
  constexpr int kSigned = 2 * std::size(specials);
  std::mt19937_64 random(operand);
  Literal samples = Literal::Zeros(Shape::Array(type, {kSampleCount}));
  for (int i = 0; i < kSampleCount; ++i) {
    const double unit = std::ldexp(static_cast<double>(random() >> 11), -52) - 1;
    const int scale = static_cast<int>(random() % 12);
    if (i < kSigned * kSigned) {
      const int which = operand == 0 ? i % kSigned : i / kSigned;
      samples.SetDouble(i, which % 2 == 0 ? specials[which / 2] : -specials[which / 2]);
    } else if (i % 4 == 0 && operand == 0) {
      samples.SetBits(i, random() >> (64 - BitWidth(type)));
    } else if (i % 4 == 1 && operand == 0) {
      samples.SetDouble(i, 1 + std::ldexp(unit, -scale));
    } else {
      samples.SetDouble(i, std::ldexp(unit, i % 4 == 2 ? scale % 3 : scale));
    }
  }
  return samples;
}

// Any bits, shifted down by any distance, with either sign.
Literal IntegerSamples(ElementType type, int operand) {
  std::mt19937_64 random(operand);
  Literal samples = Literal::Zeros(Shape::Array(type, {kSampleCount}));
  for (int i = 0; i < kSampleCount; ++i) {
    const uint64_t bits = i % 16 == 0 ? uint64_t{1} << (BitWidth(type) - 1) : random();
    const uint64_t value = i % 2 == 0 ? bits : bits >> (random() % 64);
    samples.SetInt(i, static_cast<int64_t>(random() % 2 == 0 ? value : ~value));
  }
  return samples;
}

// Infinite if a NaN, an infinity or the sign of a zero is wrong.
double UlpsBetween(double actual, Exact exact, ElementType type) {
  const double rounded = DecodeFloat(type, EncodeFloat(type, static_cast<double>(exact)));
  if (std::isnan(rounded) && std::isnan(actual)) return 0;
  if (std::signbit(actual) != std::signbit(rounded)) return HUGE_VAL;
  if (!std::isfinite(rounded) || !std::isfinite(actual) || exact == 0) {
    return actual == rounded ? 0 : HUGE_VAL;
  }
  const FloatFormat& format = FormatOf(type);
  const int exponent = std::max(std::ilogb(exact), 1 - format.bias);
  return static_cast<double>(std::ldexp(std::abs(actual - exact), format.fraction_bits - exponent));
}

class ElementwiseExpanderTest : public RewriteTest {
 protected:
  void LoadOperation(std::string_view name, ElementType type, std::string_view attributes = "") {
    arguments_.clear();
    const std::string shape = StrCat(type, '[', kSampleCount, ']');
    std::string text = "ENTRY e {\n";
    std::vector<std::string> operands;
    for (int i = 0; i < Info(*FindOpcode(name)).operand_count; ++i) {
      operands.push_back(StrCat('p', i));
      text += StrCat(operands.back(), " = ", shape, " parameter(", i, ")\n");
      arguments_.push_back(IsFloat(type) ? FloatSamples(type, i) : IntegerSamples(type, i));
    }
    Load(StrCat(text, "ROOT y = ", attributes.empty() ? "" : shape, ' ', name, '(',
                StrJoin(operands, ","), ')', attributes, "\n}"));
  }

  Literal Evaluate() { return *Evaluator().Evaluate(*module().entry(), arguments_); }

  Literal EvaluateLowered() {
    EXPECT_EQ(RunElementwiseExpander(module(), {}, {{"all"}}), PassResult(true));
    for (const Instruction* instruction : module().entry()->instructions()) {
      EXPECT_THAT(ExpandableElementwiseOpcodes(),
                  testing::Not(testing::Contains(instruction->opcode())));
    }
    return Evaluate();
  }

  void ExpectExact(std::string_view name, ElementType type, std::string_view attributes = "") {
    LoadOperation(name, type, attributes);
    const Literal before = Evaluate();
    const Literal after = EvaluateLowered();
    for (int i = 0; i < kSampleCount; ++i) {
      if (std::isnan(before.GetDouble(i)) && std::isnan(after.GetDouble(i))) continue;
      ASSERT_EQ(after.GetBits(i), before.GetBits(i))
          << StrCat(type, ' ', name, attributes, " at ", Argument(0, i), ", ", Argument(1, i));
    }
  }

  double Argument(size_t operand, int i) const {
    return operand < arguments_.size() ? arguments_[operand].GetDouble(i) : 0;
  }

 private:
  std::vector<Literal> arguments_;
};

TEST_F(ElementwiseExpanderTest, ApproximationsStayWithinTheManualsBounds) {
  struct Bound {
    std::string_view opcode;
    double f32_ulps;
    double f64_ulps;
    Exact (*exact)(Exact, Exact);
  };
  const Bound bounds[] = {
      {"acos", 5, 5, [](Exact x, Exact) { return std::acos(x); }},
      {"acosh", 5, 5, [](Exact x, Exact) { return std::acosh(x); }},
      {"asin", 5, 5, [](Exact x, Exact) { return std::asin(x); }},
      {"asinh", 5, 5, [](Exact x, Exact) { return std::asinh(x); }},
      {"atan2", 5, 5, [](Exact y, Exact x) { return std::atan2(y, x); }},
      {"atanh", 5, 5, [](Exact x, Exact) { return std::atanh(x); }},
      {"cbrt", 2, 2, [](Exact x, Exact) { return std::cbrt(x); }},
      {"cosh", 4, 4, [](Exact x, Exact) { return std::cosh(x); }},
      {"erf", 4, 4, [](Exact x, Exact) { return std::erf(x); }},
      {"exponential-minus-one", 4, 4, [](Exact x, Exact) { return std::expm1(x); }},
      {"log-plus-one", 4, 4, [](Exact x, Exact) { return std::log1p(x); }},
      {"power", 8, 40, [](Exact x, Exact y) { return std::pow(x, y); }},
      {"rsqrt", 2, 2, [](Exact x, Exact) { return 1 / std::sqrt(x); }},
      {"sinh", 4, 4, [](Exact x, Exact) { return std::sinh(x); }},
      {"tan", 4, 4, [](Exact x, Exact) { return std::tan(x); }},
      {"tanh", 4, 4, [](Exact x, Exact) { return std::tanh(x); }},
  };
  using enum ElementType;
  for (const Bound& bound : bounds) {
    for (const auto& [type, ulps] :
         {std::pair{kBF16, 1.0}, {kF32, bound.f32_ulps}, {kF64, bound.f64_ulps}}) {
      LoadOperation(bound.opcode, type);
      const Literal result = EvaluateLowered();
      for (int i = 0; i < kSampleCount; ++i) {
        const double x = Argument(0, i);
        const double y = Argument(1, i);
        ASSERT_LE(UlpsBetween(result.GetDouble(i), bound.exact(x, y), type), ulps)
            << StrCat(type, ' ', bound.opcode, " at ", x, ", ", y, " is ", result.GetDouble(i));
      }
    }
  }
}

TEST_F(ElementwiseExpanderTest, ExactOnFloats) {
  using enum ElementType;
  for (const ElementType type : {kF8E4M3FN, kBF16, kF32, kF64}) {
    for (const char* opcode : {"abs", "ceil", "clamp", "imag", "is-finite", "real", "remainder",
                               "round-nearest-afz", "round-nearest-even", "sign"}) {
      ExpectExact(opcode, type);
    }
    for (const auto& [exponent, mantissa] : {std::pair{5, 10}, {8, 7}, {1, 0}, {11, 52}, {4, 30}}) {
      ExpectExact("reduce-precision", type,
                  StrCat(", exponent_bits=", exponent, ", mantissa_bits=", mantissa));
    }
  }
}

TEST_F(ElementwiseExpanderTest, ExactOnIntegers) {
  using enum ElementType;
  for (const ElementType type : {kS4, kS8, kU16, kS32, kU32, kS64, kU64}) {
    for (const char* opcode :
         {"clamp", "count-leading-zeros", "mulhi", "popcnt", "power", "remainder"}) {
      ExpectExact(opcode, type);
    }
    if (!IsSigned(type)) continue;
    ExpectExact("abs", type);
    ExpectExact("sign", type);
  }
}

}  // namespace
}  // namespace hlo
