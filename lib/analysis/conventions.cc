// What a module means beyond its values.

#include "lib/analysis/conventions.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string_view>

namespace hlo {
namespace {

// The frontend attributes, besides `inlineable`, that say where, when or with what an instruction
// runs.
constexpr std::string_view kPinningAttributes[] = {
    "MAXIMAL_FUSE",           "MUST_FUSE",
    "_collectives_group",     "_scheduling_group_id",
    "_xla_buffer_placement",  "_xla_compute_type",
    "_xla_stream_annotation", "mosaic_fusion_group",
    "xla.sdy.sharding",       "xla.sdy.sharding_rule",
    "xla_cpu_small_call",
};

bool WritesInPlace(const Computation& fused) {
  return fused.MayHave(Opcode::kDynamicUpdateSlice) || fused.MayHave(Opcode::kScatter) ||
         fused.MayHave(Opcode::kSort) || fused.MayHave(Opcode::kCustomCall) ||
         fused.MayHave(Opcode::kFusion);
}

// Whether the result is a new buffer, and the operands stay as they are, on every backend.
bool OnlyReadsOperands(const Instruction* instruction) {
  using enum Opcode;
  switch (instruction->opcode()) {
    case kBatchNormGrad:
    case kBatchNormInference:
    case kBatchNormTraining:
    case kBroadcast:
    case kConcatenate:
    case kConvolution:
    case kDot:
    case kDynamicSlice:
    case kGather:
    case kMap:
    case kPad:
    case kReduce:
    case kReduceWindow:
    case kReshape:
    case kReverse:
    case kSlice:
    case kTranspose:
      return true;
    case kFusion:
      return !instruction->Has(attr::kOutputToOperandAliasing) &&
             !WritesInPlace(*instruction->callee());
    default:
      return IsElementwise(instruction->opcode());
  }
}

// Whether `user` overwrites its operand, or hands it to a loop or out of the computation.
bool TakesBuffer(const Instruction* user) {
  const auto takes = [](const Instruction* i) {
    return i->Is(Opcode::kWhile) || i->Is(Opcode::kConditional) || i->Is(Opcode::kSort) ||
           i->Is(Opcode::kDynamicUpdateSlice) || i->Is(Opcode::kScatter) ||
           i->Has(attr::kOutputToOperandAliasing);
  };
  if (!user->Is(Opcode::kTuple)) return takes(user);
  return user->is_root() || (user->user_count() > 0 && takes(user->users().front()));
}

// Whether `user` needs its operand in the layout that it has.
bool FixesLayout(const Instruction* user) {
  return user->Is(Opcode::kCustomCall) || user->Is(Opcode::kDot) ||
         user->Is(Opcode::kConvolution) || user->Is(Opcode::kFft) || IsCollective(user->opcode());
}

// Frontends write copies too, mostly to carry a sharding. A backend's copy makes a layout that is
// needed, or gives away a value whose own buffer is not free to go.
bool IsInsertedCopy(const Instruction& copy) {
  if (copy.sharding()) return false;
  if (copy.has_control_edges()) return true;
  const Instruction& source = *copy.operand(0);
  const bool is_taken = copy.is_root() || std::ranges::any_of(copy.users(), TakesBuffer);
  if (copy.shape().Static() != source.shape().Static()) {
    return is_taken || std::ranges::any_of(copy.users(), FixesLayout);
  }
  return is_taken && (source.user_count() > 1 || IsView(source) || source.Is(Opcode::kParameter) ||
                      source.Is(Opcode::kConstant));
}

bool HoldsFusionOrBitcast(const Computation* computation) {
  return computation->is_fused() || (computation->MayHave(Opcode::kBitcast) &&
                                     !computation->InstructionsWith(Opcode::kBitcast).empty());
}

// Some of a frontend's copies look inserted by chance, but a backend leaves few that do not.
bool HasInsertedCopies(const Module& module) {
  int64_t inserted = 0;
  int64_t others = 0;
  for (const Computation* computation : module.computations()) {
    if (!computation->MayHave(Opcode::kCopy)) continue;
    for (const Instruction* i : computation->InstructionsWith(Opcode::kCopy)) {
      if (!i->is_dead()) ++(IsInsertedCopy(*i) ? inserted : others);
    }
  }
  return inserted > 0 && others <= 1 + inserted / 4;
}

bool CallsManualBody(const Instruction* instruction) {
  return instruction->Is(Opcode::kCall) && IsManualBody(*instruction->callee());
}

}  // namespace

bool IsAfterBackend(const Module& module) {
  return module.config().is_scheduled ||
         std::ranges::any_of(module.computations(), HoldsFusionOrBitcast) ||
         HasInsertedCopies(module);
}

bool NeedsOwnBuffer(const Instruction& value) {
  if (value.parent()->is_fused()) return false;
  const bool is_fresh =
      OnlyReadsOperands(&value) || value.Is(Opcode::kConstant) || value.Is(Opcode::kIota);
  return !is_fresh || !IsOnlyRead(value);
}

bool IsOnlyRead(const Instruction& value) {
  return !value.is_root() && std::ranges::all_of(value.users(), OnlyReadsOperands);
}

bool MayBeOverwritten(const Instruction& value) {
  if (value.Is(Opcode::kConstant)) return false;
  const bool is_fresh = OnlyReadsOperands(&value) || value.Is(Opcode::kIota) ||
                        (value.Is(Opcode::kParameter) && value.parent()->is_entry());
  return !is_fresh || !IsOnlyRead(value);
}

bool IsView(const Instruction& instruction) {
  return instruction.Is(Opcode::kGetTupleElement) || instruction.Is(Opcode::kTuple) ||
         instruction.Is(Opcode::kBitcast);
}

bool IsManualBody(const Computation& computation) {
  const std::string_view name = computation.name();
  return name.find("shmap_body") != std::string_view::npos ||
         name.find("xla.sdy.manual_computation_body") != std::string_view::npos;
}

bool HasManualRegion(const Computation& computation) {
  return std::ranges::any_of(computation.InstructionsWith(Opcode::kCustomCall),
                             [](const Instruction* i) {
                               return i->Get(attr::kCustomCallTarget) == "SPMDFullToShardShape" &&
                                      !std::ranges::all_of(i->users(), CallsManualBody);
                             });
}

std::optional<bool> InlineRequest(const Instruction& instruction) {
  const std::optional<std::string_view> value = instruction.FrontendAttribute("inlineable");
  if (value == "true" || value == "xla_early") return true;
  if (value == "false" || value == "xla_late") return false;
  return std::nullopt;
}

bool IsPinned(const Instruction& instruction) {
  if (CallsManualBody(&instruction)) return true;
  if (!instruction.annotations().frontend_attributes) return false;
  return InlineRequest(instruction) == false ||
         std::ranges::any_of(kPinningAttributes, [&](std::string_view key) {
           return instruction.FrontendAttribute(key).has_value();
         });
}

bool ArePinnedAlike(const Instruction& a, const Instruction& b) {
  if (a.annotations().frontend_attributes == b.annotations().frontend_attributes) return true;
  return InlineRequest(a).value_or(true) == InlineRequest(b).value_or(true) &&
         std::ranges::all_of(kPinningAttributes, [&](std::string_view key) {
           return a.FrontendAttribute(key) == b.FrontendAttribute(key);
         });
}

size_t HashOfPins(const Instruction& instruction) {
  size_t hash = 0;
  for (const std::string_view key : kPinningAttributes) {
    const std::optional<std::string_view> value = instruction.FrontendAttribute(key);
    if (value) hash = hash * 31 + std::hash<std::string_view>()(*value);
  }
  return hash;
}

}  // namespace hlo
