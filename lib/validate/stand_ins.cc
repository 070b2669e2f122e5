#include "lib/validate/stand_ins.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "lib/eval/budget.h"
#include "lib/eval/custom_calls.h"
#include "lib/eval/random_bits.h"
#include "lib/ir/module.h"
#include "lib/validate/collectives.h"
#include "lib/validate/values.h"

namespace hlo::validate {
namespace {

// Between -1 and 1, and continuous up to the infinities.
double Squash(double x) { return std::isnan(x) ? 0.75 : std::atan(x) / 2; }

double Contribution(const Literal& array, int64_t i) {
  const ElementType type = array.shape().element_type();
  if (IsFloat(type)) return Squash(array.GetDouble(i));
  if (!IsComplex(type)) return 2 * RandomBits(array.GetInt(i)).Fraction() - 1;
  const std::complex<double> z = array.GetComplex(i);
  return std::isfinite(std::abs(z)) ? (Squash(z.real()) + 2 * Squash(z.imag())) / 3 : 0.75;
}

// Folds the operands into a few sums with random weights, and scales a random value by those. There
// are as many sums as the sizes allow, so that one element's share in its sum is large.
class OperandDigest {
 public:
  OperandDigest(absl::Span<const Literal> operands, double result_elements, uint64_t seed) {
    std::vector<Literal> arrays = LiveArrays(Literal::Tuple({operands.begin(), operands.end()}));
    double largest = 0;
    for (const Literal& array : arrays) {
      largest = std::max(largest, eval::ElementCount(array.shape()));
    }
    sums_.resize(static_cast<size_t>(std::max(1.0, std::min(largest, result_elements))));
    RandomBits weights(seed);
    for (const Literal& array : arrays) {
      const int64_t count = array.shape().element_count();
      const double scale = 1 / std::sqrt(std::ceil(static_cast<double>(count) / sums_.size()));
      for (int64_t i = 0; i < count; ++i) {
        const double weight = 2 * weights.Fraction() - 1;
        sums_[i % sums_.size()] +=
            scale * (weight + std::copysign(0.5, weight)) * Contribution(array, i);
      }
    }
  }

  Literal Apply(Literal value) {
    if (value.shape().is_tuple()) {
      std::vector<Literal> elements;
      for (const Literal& element : value.elements()) elements.push_back(Apply(element));
      return Literal::Tuple(std::move(elements));
    }
    const ElementType type = value.shape().element_type();
    for (int64_t i = 0; i < value.shape().element_count(); ++i) {
      const double sum = sums_[next_++ % sums_.size()];
      if (IsInexact(type)) {
        value.SetComplex(i, value.GetComplex(i) * (1 + 0.75 * std::sin(sum)));
      } else {
        // Integers stay small, since they may be indices or loop bounds.
        const int bits = std::min(3, BitWidth(type) - (IsSigned(type) ? 1 : 0));
        value.SetInt(i, (value.GetInt(i) + std::llround(4 * sum)) & ((1 << bits) - 1));
      }
    }
    return value;
  }

 private:
  std::vector<double> sums_;
  size_t next_ = 0;
};

Literal SynchronousValue(const Instruction& instruction, uint64_t signature,
                         absl::Span<const Literal> operands, const Sample& sample) {
  const Shape shape = SynchronousShape(instruction);
  if (Exchange::CountIn(instruction) > 0) {
    std::vector<Literal> parts;
    for (const Literal& operand : operands) {
      parts.push_back(Exchange(instruction, parts.size(), signature).Apply(operand));
    }
    return shape.is_tuple() ? Literal::Tuple(std::move(parts)) : parts[0];
  }
  Literal value = sample.Ordinary(shape, signature);
  if (operands.empty()) return value;
  return OperandDigest(operands, eval::ElementCount(shape), signature).Apply(std::move(value));
}

}  // namespace

bool IsUnknownCall(const Instruction& instruction) {
  return instruction.is_opaque() ||
         (instruction.Is(Opcode::kCustomCall) && !IsKnownCustomCall(instruction));
}

bool IsRandom(const Instruction& instruction) {
  return instruction.Is(Opcode::kRng) || instruction.Is(Opcode::kRngGetAndUpdateState);
}

bool NeedsStandIn(const Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::kConstant:
      return !instruction.literal().is_known();
    case Opcode::kCustomCall:
      return IsUnknownCall(instruction);
    case Opcode::kPartitionId:
    case Opcode::kReplicaId:
      return true;
    default:
      return IsCollective(instruction.opcode()) ? !EndsCollective(instruction.opcode())
                                                : instruction.HasOwnSideEffect();
  }
}

bool IsEffect(const Instruction& instruction) {
  if (SynchronousOpcode(instruction.opcode()) != instruction.opcode()) {
    return instruction.Get(attr::kConstrainLayout) ||
           (instruction.Has(attr::kChannelId) && instruction.module().config().num_partitions == 1);
  }
  return instruction.HasOwnSideEffect() && NeedsStandIn(instruction);
}

bool IsOptionalEffect(const Instruction& instruction) {
  return HasTrait(SynchronousOpcode(instruction.opcode()), kChannelEffect) &&
         !instruction.Get(attr::kConstrainLayout);
}

Literal StandInValue(const Instruction& instruction, uint64_t signature,
                     absl::Span<const Literal> operands, const Sample& sample) {
  Literal value = SynchronousValue(instruction, signature, operands, sample);
  if (SynchronousShape(instruction) == instruction.shape()) return value;
  // Only its `-done` reads the tuple of a start.
  std::vector<Literal> members;
  for (const Shape& member : instruction.shape().elements()) {
    members.push_back(members.size() == 1 ? value : Literal::Zeros(member));
  }
  return Literal::Tuple(std::move(members));
}

}  // namespace hlo::validate
