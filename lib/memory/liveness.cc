#include "lib/memory/liveness.h"

#include <array>

#include "lib/ir/walk.h"
#include "lib/memory/scheduler.h"

namespace hlo {
namespace {

constexpr std::array kPlanRoles = {PlanRole::kLoopBody, PlanRole::kCallee, PlanRole::kEntry};

// A fusion or a reducer keeps its values in registers.
bool RunsCalleesInMemory(const Instruction& caller) {
  return caller.Is(Opcode::kWhile) || caller.Is(Opcode::kCall) || caller.Is(Opcode::kConditional);
}

PlanRole RoleOfCallee(const Instruction& caller, size_t slot) {
  return caller.Is(Opcode::kWhile) && slot == 0 ? PlanRole::kLoopBody : PlanRole::kCallee;
}

}  // namespace

Liveness::Liveness(const Module& module, const DeviceView& devices, int8_t memory_space)
    : memory_space_(memory_space) {
  struct Slot {
    bool is_needed = false;
    const BufferPlan* plan = nullptr;
  };
  std::vector<std::array<Slot, kPlanRoles.size()>> slots(module.id_bound());
  const auto slot_of = [&](const Computation* computation, PlanRole role) -> Slot& {
    return slots[computation->id()][static_cast<size_t>(role)];
  };

  const std::vector<Computation*> callees_first = ReachableComputations(module.entry());
  std::vector<bool> runs(module.id_bound());
  runs[module.entry()->id()] = slot_of(module.entry(), PlanRole::kEntry).is_needed = true;
  for (auto computation = callees_first.rbegin(); computation != callees_first.rend();
       ++computation) {
    if (!runs[(*computation)->id()]) continue;
    for (const Instruction* caller : (*computation)->CallingInstructions()) {
      for (size_t i = 0; RunsCalleesInMemory(*caller) && i < caller->callees().size(); ++i) {
        runs[caller->callee(i)->id()] = true;
        slot_of(caller->callee(i), RoleOfCallee(*caller, i)).is_needed = true;
      }
    }
  }

  const auto callee_plans = [&](const Instruction& caller, size_t i) -> const BufferPlan& {
    return *slot_of(caller.callee(i), RoleOfCallee(caller, i)).plan;
  };
  for (const Computation* computation : callees_first) {
    if (!runs[computation->id()]) continue;
    const std::vector<Instruction*> sequence =
        computation->is_scheduled() ? ExecutionOrder(*computation) : LowMemoryOrder(*computation);
    for (const PlanRole role : kPlanRoles) {
      Slot& slot = slot_of(computation, role);
      if (!slot.is_needed) continue;
      slot.plan =
          &plans_.emplace_back(PlanBuffers(sequence, {role, memory_space}, devices, callee_plans));
    }
    TakeNote(plans_.back());
  }
}

void Liveness::TakeNote(const BufferPlan& plan) {
  for (const Buffer& buffer : plan.buffers) {
    if (buffer.shape.is_array() && buffer.shape.layout().memory_space != memory_space_) {
      other_spaces_.insert(buffer.shape.layout().memory_space);
    } else if (buffer.kind == BufferKind::kConstant && buffer.bytes > 0) {
      constants_.push_back(&buffer);
      constant_bytes_ += buffer.bytes;
    }
  }
}

}  // namespace hlo
