// Rebuilds the `domain` instructions that mark where one sharding ends and another begins.

#include "passes/calls/sharding_domains.h"

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "lib/rewrite/inherit.h"

namespace hlo {
namespace {

// A tuple sharding whose leaves are all alike counts as that leaf.
Interned<Sharding> DomainSharding(const Instruction& instruction) {
  const Interned<Sharding> sharding = instruction.sharding();
  if (!sharding || sharding->leaves.empty()) return sharding;
  const Interned<Sharding> first = sharding->leaves.front();
  const auto is_like_first = [&](Interned<Sharding> leaf) { return SameSharding(leaf, first); };
  return std::ranges::all_of(sharding->leaves, is_like_first) ? first : sharding;
}

std::vector<Instruction*> CurrentUsers(const Instruction& value) {
  return {value.users().begin(), value.users().end()};
}

void RemoveExitDomains(Instruction& value, Rewriter& rewriter) {
  const Computation& computation = *value.parent();
  for (Instruction* user : CurrentUsers(value)) {
    if (!user->Is(Opcode::kDomain) || user->is_opaque()) continue;
    if (!Compatible(user->shape(), value.shape())) continue;
    if (user->is_root() && (!RootMayHaveSharding(computation, value.sharding()) ||
                            (computation.is_fused() && value.user_count() > 1))) {
      continue;
    }
    rewriter.Substitute(user, &value);
  }
}

void AddExitDomains(Instruction& value, Rewriter& rewriter) {
  if (value.Is(Opcode::kDomain) || OpensAsyncChain(value) || value.shape().holds_buffer()) return;
  const Interned<Sharding> exit = DomainSharding(value);
  absl::flat_hash_map<Interned<Sharding>, Instruction*> domains;  // By their entry.
  for (Instruction* user : CurrentUsers(value)) {
    const Interned<Sharding> entry = DomainSharding(*user);
    if (user->Is(Opcode::kDomain) || user->is_opaque() || SameSharding(entry, exit)) continue;
    // The `-done` of a transfer must read its tuple directly.
    if (user->Is(Opcode::kSendDone) || user->Is(Opcode::kRecvDone)) continue;
    Instruction*& domain = domains[WithoutMetadata(entry)];
    if (domain == nullptr) {
      domain = rewriter.Add({Opcode::kDomain,
                             value.shape(),
                             {&value},
                             Attributes().With(attr::kDomain, {entry, exit})});
      domain->set_location(value.location());
    }
    user->ReplaceOperand(&value, domain);
  }
}

}  // namespace

void UpdateShardingDomains(InstructionSpan values, Rewriter& rewriter) {
  rewriter.BuildFor(nullptr);
  absl::flat_hash_set<const Instruction*> updated;
  const auto update = [&](Instruction& value) {
    if (value.is_removed() || !updated.insert(&value).second) return;
    RemoveExitDomains(value, rewriter);
    AddExitDomains(value, rewriter);
  };
  for (Instruction* value : values) {
    update(*value);
    if (value->Is(Opcode::kDomain) && !value->is_removed()) update(*value->operand(0));
  }
}

}  // namespace hlo
