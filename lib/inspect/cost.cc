#include "lib/inspect/cost.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "lib/analysis/loop_counter.h"
#include "lib/inspect/flops.h"
#include "lib/ir/walk.h"
#include "lib/types/storage.h"

namespace hlo {
namespace {

double Capped(double amount) { return std::min(amount, kMaxAmount); }

// These only name or pass on values, or leave the work to their callees.
bool MovesNoData(Opcode opcode) {
  switch (opcode) {
    case Opcode::kAddDependency:
    case Opcode::kAfterAll:
    case Opcode::kAllGatherDone:
    case Opcode::kAllReduceDone:
    case Opcode::kBitcast:
    case Opcode::kCall:
    case Opcode::kCollectivePermuteDone:
    case Opcode::kConditional:
    case Opcode::kConstant:
    case Opcode::kCopyStart:
    case Opcode::kDomain:
    case Opcode::kGetTupleElement:
    case Opcode::kOptimizationBarrier:
    case Opcode::kParameter:
    case Opcode::kTuple:
    case Opcode::kWhile:
      return true;
    default:
      return IsAsync(opcode);
  }
}

// Whether it reads only as much of operand 0 as it writes.
bool ReadsPart(const Instruction& instruction) {
  return instruction.Is(Opcode::kSlice) || instruction.Is(Opcode::kDynamicSlice) ||
         instruction.Is(Opcode::kGather);
}

std::string UncountedKind(const Instruction& instruction) {
  if (instruction.Is(Opcode::kCustomCall)) {
    return StrCat("FLOPs of custom-call ", Quoted{instruction.Get(attr::kCustomCallTarget)});
  }
  if (instruction.Is(Opcode::kUnknown)) return "FLOPs of unknown opcodes";
  return StrCat("FLOPs of ", instruction.opcode());
}

}  // namespace

CostModel::CostModel(const Module& module) : costs_(module.id_bound()), runs_(module.id_bound()) {
  const std::vector<Computation*> callees_first = ReachableComputations(module.entry());
  for (const Computation* computation : callees_first) {
    Cost sum;
    for (const Instruction* instruction : computation->instructions()) {
      const Cost cost = CostOf(*instruction);
      sum = {Capped(sum.flops + cost.flops), Capped(sum.bytes + cost.bytes)};
    }
    costs_[computation->id()] = sum;
  }
  total_ = costs_[module.entry()->id()];

  runs_[module.entry()->id()] = 1;
  for (auto caller = callees_first.rbegin(); caller != callees_first.rend(); ++caller) {
    for (const Instruction* instruction : (*caller)->instructions()) {
      for (size_t slot = 0; slot < instruction->callees().size(); ++slot) {
        double& callee_runs = runs_[instruction->callee(slot)->id()];
        callee_runs = Capped(callee_runs + runs(**caller) * CallCount(*instruction, slot));
      }
    }
  }
}

double CostModel::BytesOf(Shape shape) {
  if (shape.is_array()) {
    const int64_t bytes = ByteSize(shape, Storage::kPacked);
    if (bytes < INT64_MAX) return static_cast<double>(bytes);
    return Capped(ElementsOf(shape) * static_cast<double>(StoredBits(shape)) / 8);
  }
  if (const auto known = tuple_bytes_.find(shape); known != tuple_bytes_.end()) {
    return known->second;
  }
  double sum = 0;
  for (const Shape element : shape.elements()) sum += BytesOf(element);
  return tuple_bytes_[shape] = Capped(sum);
}

double CostModel::OperandBytes(const Instruction& instruction) {
  double sum = 0;
  for (const Instruction* operand : instruction.operands()) sum += BytesOf(operand->shape());
  return Capped(sum);
}

double CostModel::CallCount(const Instruction& caller, size_t slot) {
  if (!caller.Is(Opcode::kWhile)) return Capped(CalleeApplications(caller, slot));
  // The condition is asked once more than the body runs.
  return Trips(caller) + (slot == 0 ? 0 : 1);
}

double CostModel::Trips(const Instruction& loop) {
  const auto [entry, is_new] = trip_counts_.try_emplace(&loop, 1);
  if (!is_new) return entry->second;
  if (const std::optional<int64_t> trips = TripCount(loop)) {
    entry->second = static_cast<double>(*trips);
  } else {
    ++uncounted_["trips after the first of loops with no known count"];
  }
  return entry->second;
}

Cost CostModel::CostOf(const Instruction& instruction) {
  const std::optional<double> flops = OwnFlops(instruction);
  if (!flops) ++uncounted_[UncountedKind(instruction)];
  Cost called;
  for (size_t slot = 0; slot < instruction.callees().size(); ++slot) {
    const Cost once = costs_[instruction.callee(slot)->id()];
    const double count = CallCount(instruction, slot);
    called = instruction.Is(Opcode::kConditional)
                 ? Cost{std::max(called.flops, once.flops), std::max(called.bytes, once.bytes)}
                 : Cost{called.flops + count * once.flops, called.bytes + count * once.bytes};
  }
  // The values inside a fusion or a reducer stay in registers.
  return {flops.value_or(0) + called.flops,
          MovesNoData(instruction.opcode()) ? called.bytes : OwnBytes(instruction)};
}

double CostModel::OwnBytes(const Instruction& instruction) {
  if (instruction.Is(Opcode::kFusion)) return FusionBytes(instruction);
  if (ReadsPart(instruction)) return 2 * BytesOf(instruction.shape());
  if (instruction.Is(Opcode::kDynamicUpdateSlice)) {
    return 2 * BytesOf(instruction.operand(1)->shape());
  }
  const bool result_repeats_operands =
      instruction.Is(Opcode::kAllGatherStart) || instruction.Is(Opcode::kCollectivePermuteStart);
  return BytesOf(instruction.shape()) + (result_repeats_operands ? 0 : OperandBytes(instruction));
}

// Loops slice and update their stacked arrays inside fusions, which touch only that part.
double CostModel::FusionBytes(const Instruction& fusion) {
  const Instruction* root = fusion.callee()->root();
  const bool in_place = root->Is(Opcode::kDynamicUpdateSlice);
  double sum = BytesOf((in_place ? root->operand(1) : root)->shape());
  for (const Instruction* parameter : fusion.callee()->parameters()) {
    const double whole = BytesOf(parameter->shape());
    double read = 0;
    for (const Instruction* user : parameter->users()) {
      const bool is_first = user->operand(0) == parameter;
      if (is_first && in_place && user == root) continue;
      read += is_first && ReadsPart(*user) ? BytesOf(user->shape()) : whole;
    }
    sum += std::min(read, whole);
  }
  return sum;
}

}  // namespace hlo
