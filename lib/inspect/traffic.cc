#include "lib/inspect/traffic.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "lib/analysis/device_view.h"
#include "lib/memory/aliasing.h"
#include "lib/memory/sizes.h"

namespace hlo {
namespace {

// Whether it reads only as much of operand 0 as it writes.
bool ReadsPart(const Instruction& instruction) {
  return instruction.Is(Opcode::kSlice) || instruction.Is(Opcode::kDynamicSlice) ||
         instruction.Is(Opcode::kGather);
}

// What an update in place moves of the arrays that it updates. A scatter reads before it writes.
double TouchedBytes(const Instruction& update) {
  if (!update.Is(Opcode::kScatter)) return DataBytes(update.operand(1)->shape());
  double sum = 0;
  for (const Instruction* updates : update.operands().last(update.operand_count() / 2)) {
    sum += DataBytes(updates->shape());
  }
  return 2 * sum;
}

using Updates = absl::flat_hash_set<const Instruction*>;

double BytesReadOf(const Instruction& value, const Updates& in_place, bool through_bitcast = true) {
  const double whole = DataBytes(value.shape());
  double read = value.is_root() ? whole : 0;
  for (const Instruction* user : value.users()) {
    const bool is_first = user->operand(0) == &value;
    if (in_place.contains(user)) {
      const InstructionSpan targets =
          user->operands().first(user->Is(Opcode::kScatter) ? user->operand_count() / 2 : 1);
      if (std::find(targets.begin(), targets.end(), &value) != targets.end()) continue;
    }
    if (through_bitcast && user->Is(Opcode::kBitcast)) {
      read += BytesReadOf(*user, in_place, /*through_bitcast=*/false);
    } else {
      read += is_first && ReadsPart(*user) ? DataBytes(user->shape()) : whole;
    }
  }
  return std::min(read, whole);
}

// Loops slice and update their stacked arrays inside fusions, which touch only that part.
double FusionBytes(const Instruction& fusion) {
  double sum = DataBytes(fusion.shape());
  Updates in_place;
  for (const InPlaceUpdate& output : InPlaceUpdates(fusion)) {
    if (output.update == nullptr) continue;
    sum -= DataBytes(fusion.shape().Subshape(output.output_index));
    if (in_place.insert(output.update).second) sum += TouchedBytes(*output.update);
  }
  for (const Instruction* parameter : fusion.callee()->parameters()) {
    sum += BytesReadOf(*parameter, in_place);
  }
  return std::max(sum, 0.0);
}

}  // namespace

bool MovesNoData(const Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::kAddDependency:
    case Opcode::kAfterAll:
    case Opcode::kAllGatherDone:
    case Opcode::kAllReduceDone:
    case Opcode::kBitcast:
    case Opcode::kCall:
    case Opcode::kCollectivePermuteDone:
    case Opcode::kConditional:
    case Opcode::kConstant:
    case Opcode::kCopyDone:
    case Opcode::kDomain:
    case Opcode::kGetTupleElement:
    case Opcode::kOptimizationBarrier:
    case Opcode::kParameter:
    case Opcode::kTuple:
    case Opcode::kWhile:
      return true;
    default:
      return IsAsync(instruction.opcode()) || IsMarkerCall(instruction);
  }
}

double OperandBytes(const Instruction& instruction) {
  if (instruction.Is(Opcode::kGetTupleElement)) return DataBytes(instruction.shape());
  double sum = 0;
  for (const Instruction* operand : instruction.operands()) sum += DataBytes(operand->shape());
  return Capped(sum);
}

double OwnBytes(const Instruction& instruction) {
  if (MovesNoData(instruction)) return 0;
  const double result = DataBytes(instruction.shape());
  switch (instruction.opcode()) {
    case Opcode::kFusion:
      return FusionBytes(instruction);
    case Opcode::kDynamicSlice:
    case Opcode::kSlice:
      return 2 * result;
    case Opcode::kGather:
      return 2 * result + DataBytes(instruction.operand(1)->shape());
    case Opcode::kDynamicUpdateSlice:
      return 2 * TouchedBytes(instruction);
    case Opcode::kScatter:  // And it reads the updates and the indices.
      return 1.5 * TouchedBytes(instruction) +
             DataBytes(instruction.operand(instruction.operand_count() / 2)->shape());
    case Opcode::kGetDimensionSize:
    case Opcode::kAllGatherStart:  // The results of these starts repeat their operands.
    case Opcode::kCollectivePermuteStart:
    case Opcode::kCopyStart:
      return result;
    default:
      return result + OperandBytes(instruction);
  }
}

}  // namespace hlo
