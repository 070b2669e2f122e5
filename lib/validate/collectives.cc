#include "lib/validate/collectives.h"

#include <algorithm>
#include <numeric>

#include "lib/eval/random_bits.h"
#include "lib/ir/module.h"
#include "lib/types/dimensions.h"
#include "lib/validate/values.h"

namespace hlo::validate {
namespace {

Shape ResultFor(const Instruction& collective, int64_t operand) {
  const Shape shape = SynchronousShape(collective);
  return shape.is_tuple() ? shape.element(operand) : shape;
}

int64_t GroupSizeOf(const Instruction& collective) {
  const ReplicaGroups& groups = collective.Get(attr::kReplicaGroups);
  if (groups.group_count() > 0) return groups.group_size(0);
  const ModuleConfig& config = collective.module().config();
  return collective.Has(attr::kChannelId) ? config.num_partitions : config.replica_count;
}

// Whether the result is the operand with at most the collective's dimension grown or shrunk by a
// whole factor.
bool IsMadeOfShares(const Instruction& collective, Shape from, Shape to) {
  if (!from.is_array() || !to.is_array() || from.is_dynamic() || from.rank() != to.rank()) {
    return false;
  }
  const IntList& along = collective.Get(attr::kDimensions);
  if (!along.empty() && (along[0] < 0 || along[0] >= from.rank())) return false;
  for (int64_t d = 0; d < from.rank(); ++d) {
    const int64_t least = std::min(from.dimension(d), to.dimension(d));
    const int64_t most = std::max(from.dimension(d), to.dimension(d));
    if (least != most && (!Contains(along, d) || least == 0 || most % least != 0)) return false;
  }
  return to.element_count() < INT64_MAX && from.element_count() < INT64_MAX;
}

}  // namespace

Opcode SynchronousOpcode(Opcode opcode) {
  switch (opcode) {
    case Opcode::kAllGatherStart:
      return Opcode::kAllGather;
    case Opcode::kAllReduceStart:
      return Opcode::kAllReduce;
    case Opcode::kCollectivePermuteStart:
      return Opcode::kCollectivePermute;
    default:
      return opcode;
  }
}

Shape SynchronousShape(const Instruction& instruction) {
  const bool is_in_tuple =
      instruction.Is(Opcode::kAllGatherStart) || instruction.Is(Opcode::kCollectivePermuteStart);
  const Shape shape = instruction.shape();
  return is_in_tuple && shape.tuple_size() >= 2 ? shape.element(1) : shape;
}

bool EndsCollective(Opcode opcode) { return IsCollective(opcode) && HasTrait(opcode, kEndsChain); }

int64_t Exchange::CountIn(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode();
  if (!IsCollective(opcode) || EndsCollective(opcode) || opcode == Opcode::kRaggedAllToAll ||
      instruction.Has(attr::kPermuteSliceSizes) || instruction.is_opaque()) {
    return 0;
  }
  const Shape shape = SynchronousShape(instruction);
  const int64_t count = instruction.operand_count();
  if (count != (shape.is_tuple() ? shape.tuple_size() : 1)) return 0;
  for (int64_t i = 0; i < count; ++i) {
    if (!IsMadeOfShares(instruction, instruction.operand(i)->shape(), ResultFor(instruction, i))) {
      return 0;
    }
  }
  return count;
}

Exchange::Exchange(const Instruction& collective, int64_t operand, uint64_t signature)
    : signature_(signature), shape_(ResultFor(collective, operand)) {
  const IntList& along = collective.Get(attr::kDimensions);
  const bool is_all_to_all = collective.Is(Opcode::kAllToAll);
  if (along.empty() && is_all_to_all) first_device_ = operand;
  if (along.empty() || shape_.element_count() == 0) return;
  const int64_t from = collective.operand(operand)->shape().dimension(along[0]);
  const int64_t to = shape_.dimension(along[0]);
  const int64_t share =
      is_all_to_all ? to / std::gcd(to, GroupSizeOf(collective)) : std::min(from, to);
  run_ = share * Product(shape_.dimensions().subspan(along[0] + 1));
  operand_shares_ = from / share;
  result_shares_ = to / share;
  width_ = std::max<int64_t>(1, from / to);
}

std::vector<int64_t> Exchange::SourcesOf(absl::Span<const int64_t> positions) const {
  std::vector<int64_t> sources;
  for (const int64_t position : positions) {
    const int64_t share = position / run_;
    const int64_t first =
        share / result_shares_ * operand_shares_ + share % result_shares_ % operand_shares_;
    for (int64_t k = 0; k < width_; ++k) sources.push_back((first + k) * run_ + position % run_);
  }
  return sources;
}

Literal Exchange::Combine(absl::Span<const int64_t> positions, const Literal& sources) const {
  const ElementType type = shape_.element_type();
  const auto count = static_cast<int64_t>(positions.size());
  Literal result = Literal::Zeros(Shape::Array(type, {count}));
  for (int64_t i = 0; i < count; ++i) {
    std::complex<double> sum = 0;
    uint64_t integer_sum = 0;
    for (int64_t k = 0; k < width_; ++k) {
      RandomBits random(signature_ + first_device_ + positions[i] / run_ % result_shares_ + k);
      if (IsInexact(type)) {
        sum += sources.GetComplex(i * width_ + k) * (0.5 + 0.375 * random.Fraction());
        sum += 0.25 + 0.5 * random.Fraction();
      } else {
        // Integers stay small, since they may be indices. An odd offset changes a pred too.
        integer_sum += sources.GetInt(i * width_ + k) + 1 + 2 * random.Below(4);
      }
    }
    if (IsInexact(type)) {
      result.SetComplex(i, sum / std::sqrt(static_cast<double>(width_)));
    } else {
      result.SetInt(i, type == ElementType::kPred ? integer_sum % 2 : integer_sum);
    }
  }
  return result;
}

Literal Exchange::Apply(const Literal& operand) const {
  const std::vector<int64_t> positions = AllPositions(shape_);
  return Combine(positions, ElementsAt(operand, SourcesOf(positions))).WithShape(shape_);
}

}  // namespace hlo::validate
