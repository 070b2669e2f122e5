// Gives collectives and transfers channel ids that nothing else in the module has.

#include "passes/calls/channel_ids.h"

#include <algorithm>
#include <vector>

namespace hlo {
namespace {

bool IsTransferDone(const Instruction* instruction) {
  return instruction->Is(Opcode::kSendDone) || instruction->Is(Opcode::kRecvDone);
}

}  // namespace

ChannelIds::ChannelIds(const Module& module) {
  for (const Computation* computation : module.computations()) {
    for (const Instruction* instruction : computation->instructions()) {
      last_ = std::max(last_, instruction->Get(attr::kChannelId));
    }
  }
}

absl::Status ChannelIds::Renumber(Computation& computation) {
  std::vector<Computation*> queue = {&computation};
  for (size_t head = 0; head < queue.size(); ++head) {
    for (Instruction* instruction : queue[head]->instructions()) {
      HLO_RETURN_IF_ERROR(Renumber(*instruction));
      if (instruction->Is(Opcode::kFusion) || instruction->Is(Opcode::kAsyncStart)) {
        queue.push_back(instruction->callee());
      }
    }
  }
  return absl::OkStatus();
}

// A collective without an id gets none, because an id changes what its replica groups mean.
absl::Status ChannelIds::Renumber(Instruction& instruction) {
  if (!instruction.Has(attr::kChannelId) || instruction.Get(attr::kIsHostTransfer) ||
      instruction.is_opaque() || IsTransferDone(&instruction)) {
    return absl::OkStatus();
  }
  Instruction* done = nullptr;
  if (instruction.Is(Opcode::kSend) || instruction.Is(Opcode::kRecv)) {
    // One that is handed on in a tuple is matched with its `-done` by the id alone.
    const InstructionSpan users = instruction.users();
    const auto* found = std::ranges::find_if(users, IsTransferDone);
    if (found == users.end() || (*found)->is_opaque()) return absl::OkStatus();
    done = *found;
  }
  if (last_ == INT64_MAX) {
    return ErrorAt(instruction, "no channel id is left for '", instruction.name(), "'");
  }
  instruction.Set(attr::kChannelId, ++last_);
  if (done != nullptr) done->Set(attr::kChannelId, last_);
  return absl::OkStatus();
}

}  // namespace hlo
