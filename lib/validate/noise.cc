#include "lib/validate/noise.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "lib/eval/convert.h"
#include "lib/types/float_format.h"
#include "lib/validate/tolerance.h"
#include "lib/validate/values.h"

namespace hlo::validate {

bool IsFloatArithmetic(const Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::kCopy:
    case Opcode::kSelect:
      return false;
    case Opcode::kCompare:
      return IsInexact(instruction.operand(0)->element_type());
    case Opcode::kBatchNormGrad:
    case Opcode::kBatchNormInference:
    case Opcode::kBatchNormTraining:
    case Opcode::kCholesky:
    case Opcode::kConvolution:
    case Opcode::kDot:
    case Opcode::kFft:
    case Opcode::kMap:
    case Opcode::kRaggedDot:
    case Opcode::kReduce:
    case Opcode::kReduceWindow:
    case Opcode::kScaledDot:
    case Opcode::kScatter:
    case Opcode::kSelectAndScatter:
    case Opcode::kTriangularSolve:
      return instruction.shape().is_tuple() || IsInexact(instruction.element_type());
    default:
      return IsElementwise(instruction.opcode()) && IsInexact(instruction.element_type());
  }
}

Noise::Noise(const ValidationOptions& options, int round)
    : options_(options), units_(round <= 4 ? 2 : 4), random_(DeriveSeed(options.seed, round)) {}

absl::StatusOr<Literal> Noise::Evaluate(const Instruction& instruction,
                                        absl::Span<const Literal> operands, Evaluator& evaluator) {
  if (instruction.Is(Opcode::kCompare)) {
    HLO_ASSIGN_OR_RETURN(Literal value, evaluator.Evaluate(instruction, operands));
    return DisturbComparison(std::move(value), operands);
  }
  std::vector<Literal> disturbed;
  for (const Literal& operand : operands) disturbed.push_back(Disturb(operand, nullptr));
  HLO_ASSIGN_OR_RETURN(Literal value, evaluator.Evaluate(instruction, disturbed));
  if (instruction.Is(Opcode::kBatchNormTraining)) {
    value = DisturbMean(instruction, value, operands[1]);
  }
  // With mixed precision, it may be computed in its operand's type.
  if (IsElementwise(instruction.opcode()) && IsFloat(instruction.element_type()) &&
      IsFloat(operands[0].shape().element_type()) && !instruction.Is(Opcode::kConvert)) {
    const ElementType type = operands[0].shape().element_type();
    if (BitWidth(type) < BitWidth(instruction.element_type())) {
      return Disturb(eval::ConvertTo(value, type), &instruction);
    }
  }
  return Disturb(value, &instruction);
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

Literal Noise::Disturb(const Literal& value, const Instruction* producer) {
  if (value.shape().is_tuple()) {
    std::vector<Literal> elements;
    for (const Literal& element : value.elements()) elements.push_back(Disturb(element, producer));
    return Literal::Tuple(std::move(elements));
  }
  const ElementType type = value.shape().element_type();
  if (!IsInexact(type)) return value;
  const Tolerance tolerance(type, options_);
  const double relative = Relative(type);
  // The usual formulas for logistic are accurate beside 1, not beside a tiny result. Anything else
  // has an absolute error only where it underflows.
  const bool is_logistic = producer != nullptr && producer->Is(Opcode::kLogistic);
  const double absolute = std::min(
      is_logistic ? Epsilon(type) : DecodeFloat(ComponentType(type), 1), tolerance.absolute);
  const bool forgets_specials = producer != nullptr && options_.ordinary_inputs_only;
  const auto disturb = [&](double x, double size) {
    const double u = Uniform();
    if (forgets_specials && !std::isfinite(x)) return 4 * u;
    if (size == 0 || std::isnan(x)) return tolerance.relative > 0 ? std::copysign(x, u) : x;
    return std::isfinite(size) ? x + u * (relative * size + absolute) : x;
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
