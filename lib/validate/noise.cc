#include "lib/validate/noise.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "lib/types/float_format.h"
#include "lib/validate/tolerance.h"
#include "lib/validate/values.h"

namespace hlo::validate {

bool IsFloatArithmetic(const Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::kCopy:
    case Opcode::kSelect:
      return false;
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

Literal Noise::Disturb(const Literal& value, const Instruction* producer) {
  if (value.shape().is_tuple()) {
    std::vector<Literal> elements;
    for (const Literal& element : value.elements()) elements.push_back(Disturb(element, producer));
    return Literal::Tuple(std::move(elements));
  }
  const ElementType type = value.shape().element_type();
  if (!IsInexact(type)) return value;
  const Tolerance tolerance(type, options_);
  const double relative = std::min(units_ * Epsilon(type), tolerance.relative);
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
