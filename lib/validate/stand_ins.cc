#include "lib/validate/stand_ins.h"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "lib/eval/budget.h"
#include "lib/eval/random_bits.h"
#include "lib/validate/values.h"

namespace hlo::validate {
namespace {

uint64_t StableHash(std::string_view text) {
  uint64_t hash = 0;
  for (const char c : text) hash = RandomBits(hash ^ static_cast<uint8_t>(c)).Next();
  return hash;
}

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

}  // namespace

bool NeedsStandIn(const Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::kConstant:
      return !instruction.literal().is_known();
    case Opcode::kCustomCall:
    case Opcode::kPartitionId:
    case Opcode::kReplicaId:
      return true;
    default:
      return IsCollective(instruction.opcode()) || instruction.HasOwnSideEffect();
  }
}

bool IsAnnotation(const Instruction& instruction) {
  static constexpr std::string_view kPassThrough[] = {
      "Sharding",
      "ShardBarrierFrom",
      "ShardBarrierTo",
      "SPMDFullToShardShape",
      "SPMDShardToFullShape",
      "xla.sdy.FuncResultSharding",
      "xla.sdy.PropagationBarrier",
  };
  if (!instruction.Is(Opcode::kCustomCall) || instruction.operand_count() != 1) return false;
  const std::string_view target = instruction.Get(attr::kCustomCallTarget);
  return target == "xla.sdy.ShardingGroup" ||
         (absl::c_linear_search(kPassThrough, target) &&
          Compatible(instruction.shape(), instruction.operand(0)->shape()));
}

bool IsEffect(const Instruction& instruction) {
  return instruction.HasOwnSideEffect() && !IsAnnotation(instruction);
}

bool IsOptionalEffect(const Instruction& instruction) {
  return HasTrait(instruction.opcode(), kChannelEffect) && !instruction.Get(attr::kConstrainLayout);
}

uint64_t Signature(const Instruction& instruction) {
  Output out;
  out << instruction.opcode() << instruction.shape().Plain() << instruction.backend_config();
  for (const Instruction* operand : instruction.operands()) out << operand->shape().Plain();
  for (const Attributes::Entry& entry : instruction.attributes().entries()) {
    out << NameOf(entry.id);
    if (entry.id != attr::kChannelId.id) instruction.attributes().PrintValue(entry.id, out);
  }
  if (instruction.is_opaque()) out << instruction.annotations().unknown->opcode;
  if (instruction.Is(Opcode::kConstant)) out << instruction.location().offset;
  return StableHash(out.text());
}

Literal StandInValue(const Instruction& instruction, absl::Span<const Literal> operands,
                     const Sample& sample) {
  const Shape shape = instruction.shape();
  if (IsAnnotation(instruction) && Compatible(shape, operands[0].shape())) return operands[0];
  const uint64_t signature = Signature(instruction);
  Literal value = sample.Ordinary(shape, signature);
  if (operands.empty()) return value;
  return OperandDigest(operands, eval::ElementCount(shape), signature).Apply(std::move(value));
}

}  // namespace hlo::validate
