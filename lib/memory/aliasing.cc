#include "lib/memory/aliasing.h"

#include <algorithm>

#include "lib/analysis/device_view.h"
#include "lib/ir/walk.h"

namespace hlo {
namespace {

const Instruction& BehindBitcast(const Instruction& value) {
  return value.Is(Opcode::kBitcast) ? *value.operand(0) : value;
}

// How many of its first operands it updates.
int64_t UpdatedOperandCount(const Instruction& instruction) {
  if (instruction.Is(Opcode::kScatter)) return instruction.operand_count() / 2;
  return instruction.Is(Opcode::kDynamicUpdateSlice) ? 1 : 0;
}

void AddFusedUpdate(const Instruction& output, const ShapeIndex& index,
                    std::vector<InPlaceUpdate>& updates) {
  const Instruction& update = BehindBitcast(output);
  for (int64_t i = 0; i < UpdatedOperandCount(update); ++i) {
    const Instruction& target = BehindBitcast(*update.operand(i));
    if (!target.Is(Opcode::kParameter)) continue;
    updates.push_back({index, target.parameter_number(), {}, &update});
    if (update.shape().is_tuple()) updates.back().output_index.push_back(i);
  }
}

// For a value that is the sole operand of `instruction`, or a tuple of its operands.
std::optional<OperandPart> AmongOperands(const Instruction& instruction, bool is_tuple_of_them,
                                         absl::Span<const int64_t> index) {
  if (!is_tuple_of_them) return OperandPart{0, {index.begin(), index.end()}};
  if (index.empty() || index[0] >= instruction.operand_count()) return std::nullopt;
  return OperandPart{index[0], {index.begin() + 1, index.end()}};
}

// The result of a start holds its operands at `position`.
std::optional<OperandPart> InStart(const Instruction& start, int64_t position,
                                   absl::Span<const int64_t> index) {
  if (index.empty() || index[0] != position) return std::nullopt;
  return AmongOperands(start, start.operand_count() > 1 || start.Is(Opcode::kAsyncStart),
                       index.subspan(1));
}

// A done gives what its operand holds at `position`.
OperandPart OfStart(int64_t position, ShapeIndex index) {
  index.insert(index.begin(), position);
  return {0, std::move(index)};
}

}  // namespace

std::optional<OperandPart> ForwardedPart(const Instruction& instruction, const ShapeIndex& index) {
  if (instruction.operand_count() == 0) return std::nullopt;
  switch (instruction.opcode()) {
    case Opcode::kAddDependency:
    case Opcode::kAllReduceDone:
    case Opcode::kAsyncUpdate:
    case Opcode::kBitcast:
    case Opcode::kDomain:
    case Opcode::kOptimizationBarrier:
    case Opcode::kRecvDone:
    case Opcode::kReshape:  // Backends make it a bitcast where they can.
      return OperandPart{0, index};
    case Opcode::kAllGatherStart:
    case Opcode::kAsyncStart:
    case Opcode::kCollectivePermuteStart:
      return InStart(instruction, 0, index);
    case Opcode::kCopyStart:
      return InStart(instruction, 1, index);
    case Opcode::kAllGatherDone:
    case Opcode::kAsyncDone:
    case Opcode::kCollectivePermuteDone:
      return OfStart(1, index);
    case Opcode::kCopyDone:
      return OfStart(0, index);
    case Opcode::kSend:
      return index == ShapeIndex{0} ? std::optional(OperandPart()) : std::nullopt;
    default:
      if (!IsMarkerCall(instruction)) return std::nullopt;
      return AmongOperands(instruction, instruction.operand_count() > 1, index);
  }
}

std::vector<InPlaceUpdate> InPlaceUpdates(const Instruction& instruction) {
  std::vector<InPlaceUpdate> updates;
  const int64_t count = instruction.Is(Opcode::kAllReduceStart) ? instruction.operand_count()
                                                                : UpdatedOperandCount(instruction);
  for (int64_t i = 0; i < count; ++i) {
    updates.push_back({instruction.shape().is_tuple() ? ShapeIndex{i} : ShapeIndex(),
                       i,
                       {},
                       instruction.Is(Opcode::kAllReduceStart) ? nullptr : &instruction});
  }
  if (instruction.Is(Opcode::kRaggedAllToAll)) updates.push_back({{}, /*operand=*/1});
  if (instruction.Is(Opcode::kFusion)) {
    const Instruction& root = *instruction.callee()->root();
    if (!root.Is(Opcode::kTuple)) AddFusedUpdate(root, {}, updates);
    for (int64_t i = 0; root.Is(Opcode::kTuple) && i < root.operand_count(); ++i) {
      AddFusedUpdate(*root.operand(i), {i}, updates);
    }
  }
  if (instruction.Is(Opcode::kFusion) || instruction.Is(Opcode::kCustomCall)) {
    for (const OperandAlias& alias : instruction.Get(attr::kOutputToOperandAliasing)) {
      updates.push_back({alias.output_index, alias.operand, alias.operand_index});
    }
  }
  return updates;
}

absl::InlinedVector<int64_t, 2> ReusableOperands(const Instruction& instruction) {
  absl::InlinedVector<int64_t, 2> operands;
  if (instruction.Is(Opcode::kSort)) {
    for (int64_t i = 0; i < instruction.operand_count(); ++i) operands.push_back(i);
    return operands;
  }
  const bool is_loop_fusion =
      instruction.Is(Opcode::kFusion) && instruction.Get(attr::kFusionKind) == FusionKind::kLoop;
  if (!is_loop_fusion && (!IsElementwise(instruction.opcode()) || instruction.Is(Opcode::kCopy))) {
    return operands;
  }
  for (int64_t i = 0; i < instruction.operand_count(); ++i) {
    if (instruction.operand(i)->shape() == instruction.shape()) operands.push_back(i);
  }
  if (!is_loop_fusion || operands.empty()) return operands;
  const Computation& fused = *instruction.callee();
  std::vector<bool> is_moved(fused.id_bound());  // On some way to the root.
  const std::vector<Instruction*> order = PostOrder(fused);
  for (auto user = order.rbegin(); user != order.rend(); ++user) {
    if (IsElementwise((*user)->opcode()) && !is_moved[(*user)->id()]) continue;
    for (const Instruction* operand : (*user)->operands()) is_moved[operand->id()] = true;
  }
  operands.erase(std::remove_if(operands.begin(), operands.end(),
                                [&](int64_t i) { return is_moved[fused.parameter(i)->id()]; }),
                 operands.end());
  return operands;
}

}  // namespace hlo
