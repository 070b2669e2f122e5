// Makes all of a pass's edits to a graph.

#include "lib/rewrite/rewriter.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "lib/analysis/substitution.h"
#include "lib/analysis/target.h"
#include "lib/rewrite/clone.h"
#include "lib/rewrite/control_edges.h"
#include "lib/rewrite/inherit.h"
#include "lib/rewrite/redirect.h"

namespace hlo {
namespace {

bool IsSameKindOfOperation(const Instruction& a, const Instruction& b) {
  return a.opcode() == b.opcode() &&
         (!a.Is(Opcode::kCustomCall) ||
          a.Get(attr::kCustomCallTarget) == b.Get(attr::kCustomCallTarget));
}

// In a fused computation the root has no users, and all else has a user or a side effect of its
// own. What a prune spares for its side effect can break both rules, so this plays it through.
bool FusionStaysValid(const Instruction& old_value, const Instruction& replacement,
                      SideEffects& effects) {
  absl::flat_hash_map<const Instruction*, int64_t> lost_users;
  std::vector<const Instruction*> dying = {&old_value};
  while (!dying.empty()) {
    const InstructionSpan operands = dying.back()->operands();
    dying.pop_back();
    absl::flat_hash_set<const Instruction*> seen;
    for (const Instruction* operand : operands) {
      if (!seen.insert(operand).second || ++lost_users[operand] < operand->user_count() ||
          operand == &replacement || operand->HasOwnSideEffect()) {
        continue;
      }
      if (effects.Has(*operand)) return false;
      dying.push_back(operand);
    }
  }
  return !old_value.is_root() || lost_users[&replacement] == replacement.user_count();
}

std::string VariantName(std::string_view name) {
  constexpr std::string_view kSuffix = ".clone";
  const size_t at = name.rfind(kSuffix);
  if (at == std::string_view::npos) return StrCat(name, kSuffix);
  const std::string_view digits = name.substr(at + kSuffix.size());
  if (digits.empty()) return StrCat(name, "2");
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error != std::errc() || end != digits.data() + digits.size()) return StrCat(name, kSuffix);
  return StrCat(name.substr(0, at), kSuffix, int64_t{number} + 1);
}

}  // namespace

Instruction* Rewriter::Derive(Instruction* instruction, const Instruction& source) {
  DeriveFrom(source, *instruction);
  return instruction;
}

Instruction* Rewriter::Clone(const Instruction& original, InstructionSpan operands) {
  Instruction* clone = CloneInstruction(original, operands, computation());
  Record(clone);
  // Its place in the input is all that tells one `{...}` from another.
  if (original.Is(Opcode::kConstant)) clone->set_location(original.location());
  return clone;
}

Instruction* Rewriter::Variant(const Instruction& original, const Operation& operation) {
  Instruction* variant = computation().AddCopy(operation, original, VariantName(original.name()));
  Record(variant);
  return variant;
}

bool Rewriter::CanReplace(const Instruction& old_value, const Instruction& replacement,
                          ReplaceOptions options) const {
  if (&old_value == &replacement || old_value.is_opaque()) return false;
  if (target_ != nullptr && LeavesTarget(old_value, replacement)) return false;
  if (!options.any_shape && (!Compatible(old_value.shape(), replacement.shape()) ||
                             UserWouldMisread(old_value, replacement.shape()))) {
    return false;
  }
  if (old_value.has_control_edges() && MovingMultipliesEdges(old_value, replacement)) return false;
  if (options.sharding_safe && old_value.sharding() && replacement.sharding() &&
      !SameSharding(old_value.sharding(), replacement.sharding())) {
    return false;
  }
  if (old_value.is_root() && !RootMayHaveSharding(computation(), replacement.sharding())) {
    return false;
  }
  // A start has exactly one user.
  const bool splits_chain =
      (OpensAsyncChain(old_value) && replacement.opcode() != old_value.opcode()) ||
      (OpensAsyncChain(replacement) && !replacement.is_dead());
  if (splits_chain || ClosesLastingChain(old_value, *effects_, {.bridging = options.relay})) {
    return false;
  }
  return options.keep_operands || !computation().is_fused() || !effects_->Has(computation()) ||
         FusionStaysValid(old_value, replacement, *effects_);
}

bool Rewriter::Replace(Instruction* old_value, Instruction* replacement, ReplaceOptions options) {
  if (!CanReplace(*old_value, *replacement, options)) return false;
  first_new_id_ = computation().id_bound();
  if (old_value->has_control_edges()) {
    if (!options.relay && source() == old_value) OrderBuiltAfterPredecessors(*old_value);
    MoveControlEdges(*old_value, *replacement);
  }
  if (!replacement->is_opaque()) InheritMissing(*old_value, *replacement);
  Redirect(old_value, replacement);
  if (!options.keep_operands) {
    Prune(old_value, {.bridging = options.relay});
  } else if (old_value->is_dead() && !old_value->Is(Opcode::kParameter)) {
    Remove(old_value);
  }
  if (old_value->is_removed() && IsSameKindOfOperation(*old_value, *replacement)) {
    replacement->set_name(old_value->name());
  }
  return true;
}

void Rewriter::Redirect(Instruction* old_value, Instruction* replacement) {
  RedirectUses(*old_value, *replacement);
}

void Rewriter::RelayControlEdges(Instruction* old_value, Instruction* replacement) {
  MoveControlEdges(*old_value, *replacement);
}

void Rewriter::Substitute(Instruction* old_value, Instruction* replacement) {
  RelayControlEdges(old_value, replacement);
  Redirect(old_value, replacement);
  Remove(old_value);
}

void Rewriter::Remove(Instruction* instruction) {
  BridgeControlEdges(*instruction);
  instruction->parent()->Remove(instruction);
}

bool Rewriter::Prune(Instruction* instruction, PruneOptions options) {
  return PruneInstruction(*instruction, *effects_, options);
}

void Rewriter::DiscardUnused() {
  const InstructionSpan instructions = built();
  for (auto it = instructions.rbegin(); it != instructions.rend(); ++it) {
    if (!(*it)->is_removed() && (*it)->is_dead()) Remove(*it);
  }
}

// What takes the place of control flow is code that the module had already.
bool Rewriter::LeavesTarget(const Instruction& old_value, const Instruction& replacement) const {
  const bool unfolds = old_value.Is(Opcode::kCall) || old_value.Is(Opcode::kFusion) ||
                       old_value.Is(Opcode::kWhile) || old_value.Is(Opcode::kConditional);
  if (unfolds || !target_->Allows(old_value)) return false;
  absl::flat_hash_set<const Instruction*> seen;
  std::vector<const Instruction*> pending = {&replacement};
  while (!pending.empty()) {
    const Instruction* step = pending.back();
    pending.pop_back();
    if (step->id() < first_new_id_ || !seen.insert(step).second) continue;
    if (!target_->Allows(*step)) return true;
    pending.insert(pending.end(), step->operands().begin(), step->operands().end());
  }
  return false;
}

// The old value read its operands only after its predecessors had run, and so must an expansion.
// What uses a new instruction that waits need not wait itself.
void Rewriter::OrderBuiltAfterPredecessors(const Instruction& old_value) {
  if (built().empty() || old_value.control_predecessors().empty()) return;
  const uint32_t first_id = built().front()->id();
  const auto is_older = [&](const Instruction* value) { return value->id() < first_id; };
  absl::flat_hash_set<const Instruction*> waiting;
  const auto waits = [&](const Instruction* value) { return waiting.contains(value); };
  for (Instruction* instruction : built()) {
    if (instruction->is_removed()) continue;
    if (std::ranges::none_of(instruction->operands(), waits)) {
      if (std::ranges::none_of(instruction->operands(), is_older) && !effects_->Has(*instruction)) {
        continue;
      }
      for (Instruction* predecessor : old_value.control_predecessors()) {
        instruction->AddControlPredecessor(predecessor);
      }
    }
    waiting.insert(instruction);
  }
}

}  // namespace hlo
