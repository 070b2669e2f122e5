// Checks that each copy-start, send and recv is finished once, and that channels agree.

#include <algorithm>
#include <string>

#include "lib/ir/async_chain.h"
#include "lib/verify/checks.h"

namespace hlo {
namespace {

// `next` may follow `previous`. Transfers may also pass through tuples, to cross a loop's edge.
struct ChainStep {
  Opcode previous;
  Opcode next;
};

constexpr ChainStep kChainSteps[] = {
    {Opcode::kCopyStart, Opcode::kCopyDone},
    {Opcode::kRecv, Opcode::kRecvDone},
    {Opcode::kRecv, Opcode::kTuple},
    {Opcode::kGetTupleElement, Opcode::kRecvDone},
    {Opcode::kSend, Opcode::kSendDone},
    {Opcode::kSend, Opcode::kTuple},
    {Opcode::kGetTupleElement, Opcode::kSendDone},
};

using ChainNeighbours = absl::InlinedVector<Opcode, 2>;

// The `far` ends of the steps whose `near` end is `opcode`.
ChainNeighbours NeighboursOf(Opcode opcode, Opcode ChainStep::*near, Opcode ChainStep::*far) {
  ChainNeighbours neighbours;
  for (const ChainStep& step : kChainSteps) {
    if (step.*near == opcode) neighbours.push_back(step.*far);
  }
  return neighbours;
}

bool IsAmong(const Instruction& instruction, const ChainNeighbours& allowed) {
  return instruction.Is(Opcode::kUnknown) ||
         std::count(allowed.begin(), allowed.end(), instruction.opcode()) != 0;
}

std::string Alternatives(const ChainNeighbours& opcodes) {
  Output out;
  PrintJoined(opcodes, " or ", out);
  return out.Take();
}

void CheckNextMember(const Instruction& member, Faults& faults) {
  const ChainNeighbours allowed =
      NeighboursOf(member.opcode(), &ChainStep::previous, &ChainStep::next);
  const bool is_transfer = member.Is(Opcode::kSend) || member.Is(Opcode::kRecv);
  if (allowed.empty() ||
      (is_transfer && member.is_root() && member.parent()->async_start() != nullptr)) {
    return;
  }
  const Instruction* next = nullptr;
  for (const Instruction* user : member.users()) {
    if (IsOrderingCall(*user) && !(is_transfer && member.Has(attr::kChannelId))) continue;
    if (next != nullptr) {
      return faults.Add(member, "needs exactly one user, but has {} and {}", Cited{next},
                        Cited{user});
    }
    next = user;
  }
  if (next == nullptr) {
    faults.Add(member, "needs {} as its user, but has none", Alternatives(allowed));
  } else if (!IsAmong(*next, allowed)) {
    faults.Add(member, "needs {} as its user, but has {}", Alternatives(allowed), Cited{next});
  }
}

bool AreCopiesOfOneTransfer(const Instruction& a, const Instruction& b) {
  return a.opcode() == b.opcode() && a.shape() == b.shape() &&
         a.backend_config() == b.backend_config() &&
         std::equal(
             a.operands().begin(), a.operands().end(), b.operands().begin(), b.operands().end(),
             [](const Instruction* x, const Instruction* y) { return x->shape() == y->shape(); });
}

}  // namespace

void CheckTransferNeighbours(const Instruction& member, Faults& faults) {
  const ChainNeighbours allowed =
      NeighboursOf(member.opcode(), &ChainStep::next, &ChainStep::previous);
  if (!allowed.empty() && !IsAmong(*member.operand(0), allowed)) {
    return faults.Add(member, "needs {} as its operand, but got {}", Alternatives(allowed),
                      Cited{member.operand(0)});
  }
  CheckNextMember(member, faults);
}

void CheckChannel(const Instruction& transfer, HostChannels& host_channels, Faults& faults) {
  if (!transfer.Has(attr::kChannelId)) return;
  const int64_t channel = transfer.Get(attr::kChannelId);
  const bool with_host = transfer.Get(attr::kIsHostTransfer);
  for (const Instruction* done : transfer.users()) {
    if (!done->Is(Opcode::kSendDone) && !done->Is(Opcode::kRecvDone)) continue;
    const bool same_channel = done->Has(attr::kChannelId) && done->Get(attr::kChannelId) == channel;
    if (same_channel && done->Get(attr::kIsHostTransfer) == with_host) continue;
    faults.Add(transfer, "and {} need the same {}", Cited{done},
               same_channel ? "is_host_transfer" : "channel_id");
  }
  if (!with_host) return;
  const Instruction* first = host_channels.emplace(channel, &transfer).first->second;
  if (!AreCopiesOfOneTransfer(*first, transfer)) {
    faults.Add(
        transfer,
        "shares the host channel {} with {}, but differs in opcode, shapes or backend_config",
        channel, Cited{first});
  }
}

}  // namespace hlo
