#include "lib/validate/noise.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "lib/eval/convert.h"
#include "lib/types/float_format.h"
#include "lib/validate/latitude.h"
#include "lib/validate/tolerance.h"
#include "lib/validate/values.h"

namespace hlo::validate {

namespace {

double LargestFiniteSize(const Literal& array) {
  double largest = 0;
  for (int64_t i = 0; i < array.shape().element_count(); ++i) {
    const double size = std::abs(array.GetComplex(i));
    if (std::isfinite(size)) largest = std::max(largest, size);
  }
  return largest;
}

}  // namespace

Noise::Noise(const ValidationOptions& options, int round)
    : options_(options), units_(round <= 4 ? 2 : 4), random_(DeriveSeed(options.seed, round)) {}

absl::StatusOr<Literal> Noise::Evaluate(const Instruction& instruction,
                                        absl::Span<const Literal> operands, Evaluator& evaluator) {
  if (instruction.Is(Opcode::kCompare)) {
    HLO_ASSIGN_OR_RETURN(Literal value, evaluator.Evaluate(instruction, operands));
    return DisturbComparison(std::move(value), operands);
  }
  std::vector<Literal> disturbed;
  for (const Literal& operand : operands)
    disturbed.push_back(Disturb(operand, instruction, Role::kOperand));
  HLO_ASSIGN_OR_RETURN(Literal value, evaluator.Evaluate(instruction, disturbed));
  if (instruction.Is(Opcode::kBatchNormTraining)) {
    value = DisturbMean(instruction, value, operands[1]);
  }
  if (IsEigh(instruction)) value = TurnEigenvectors(value);
  // With mixed precision, it may be computed in its operand's type.
  const ElementType type =
      operands.empty() ? ElementType::kPred : operands[0].shape().element_type();
  if (IsElementwise(instruction.opcode()) && !instruction.Is(Opcode::kConvert) && IsFloat(type) &&
      BitWidth(type) < BitWidth(instruction.element_type()) &&
      IsFloat(instruction.element_type())) {
    value = eval::ConvertTo(value, type);
  }
  return Disturb(value, instruction, Role::kResult);
}

// Their signs, or complex phases, are free.
Literal Noise::TurnEigenvectors(const Literal& result) {
  Literal vectors = result.elements()[0];
  const bool is_complex = IsComplex(vectors.shape().element_type());
  TurnColumns(vectors, [&](int64_t /*first*/) -> std::complex<double> {
    const double u = Uniform();
    return is_complex ? std::polar(1.0, std::numbers::pi * u) : std::copysign(1.0, u);
  });
  return Literal::Tuple({vectors, result.elements()[1]});
}

double Noise::Relative(ElementType type) const {
  return std::min(units_ * Epsilon(type), Tolerance(type, options_).relative);
}

// Any expansion rounds the mean before it subtracts that. Noise on the operand does not show this,
// since the mean follows it.
Literal Noise::DisturbMean(const Instruction& norm, const Literal& result, const Literal& scale) {
  Literal output = result.elements()[0];
  const Literal& mean = result.elements()[1];
  const Literal& variance = result.elements()[2];
  const Shape shape = output.shape();
  if (!IsFloat(shape.element_type()) || shape.element_count() == 0) return result;
  std::vector<double> shifts;
  for (int64_t f = 0; f < mean.shape().element_count(); ++f) {
    const double error = Uniform() * Relative(shape.element_type()) * mean.GetDouble(f);
    shifts.push_back(error * scale.GetDouble(f) /
                     std::sqrt(variance.GetDouble(f) + norm.Get(attr::kEpsilon)));
  }
  int64_t run = 1;
  for (const int64_t size : shape.dimensions().subspan(norm.Get(attr::kFeatureIndex) + 1)) {
    run *= size;
  }
  for (int64_t i = 0; i < shape.element_count(); ++i) {
    output.SetDouble(i, output.GetDouble(i) + shifts[i / run % shifts.size()]);
  }
  return Literal::Tuple({output, mean, variance});
}

// A random answer wherever the operands are nearly equal. Noise on them would seldom make them
// exactly so.
Literal Noise::DisturbComparison(Literal result, absl::Span<const Literal> operands) {
  const double near = 4 * Relative(operands[0].shape().element_type());
  for (int64_t i = 0; i < result.shape().element_count(); ++i) {
    const std::complex<double> x = operands[0].GetComplex(i);
    const double gap = std::abs(x - operands[1].GetComplex(i));
    if (gap > 0 && gap < near * std::abs(x)) result.SetInt(i, Uniform() < 0);
  }
  return result;
}

Literal Noise::Disturb(const Literal& value, const Instruction& instruction, Role role) {
  if (value.shape().is_tuple()) {
    std::vector<Literal> elements;
    for (const Literal& element : value.elements())
      elements.push_back(Disturb(element, instruction, role));
    return Literal::Tuple(std::move(elements));
  }
  const ElementType type = value.shape().element_type();
  if (!IsInexact(type)) return value;
  const Tolerance tolerance(type, options_);
  const double relative = Relative(type);
  // The usual formulas for logistic are accurate beside 1, not beside a tiny result. Anything else
  // has an absolute error only where it underflows.
  const bool is_logistic = role == Role::kResult && instruction.Is(Opcode::kLogistic);
  const double absolute = std::min(
      is_logistic ? Epsilon(type) : DecodeFloat(ComponentType(type), 1), tolerance.absolute);
  const bool forgets_specials = role == Role::kResult && options_.ordinary_inputs_only;
  // A factorization is accurate beside the matrix as a whole, not beside each element.
  const double least_size = IsFactorization(instruction) ? LargestFiniteSize(value) : 0;
  const bool moves_zeros = least_size > 0 && IsEigh(instruction);
  const auto disturb = [&](double x, double size) {
    const double u = Uniform();
    if (forgets_specials && !std::isfinite(x)) return 4 * u;
    if ((size == 0 && !moves_zeros) || std::isnan(x)) {
      return tolerance.relative > 0 ? std::copysign(x, u) : x;
    }
    return std::isfinite(size) ? x + u * (relative * std::max(size, least_size) + absolute) : x;
  };
  Literal disturbed = value;
  for (int64_t i = 0; i < value.shape().element_count(); ++i) {
    if (IsFloat(type)) {
      const double x = value.GetDouble(i);
      disturbed.SetDouble(i, disturb(x, std::abs(x)));
    } else {
      const std::complex<double> z = value.GetComplex(i);
      const double real = disturb(z.real(), std::abs(z));
      disturbed.SetComplex(i, {real, disturb(z.imag(), std::abs(z))});
    }
  }
  return disturbed;
}

}  // namespace hlo::validate
