// Merges equal constants, within each sharding domain.

#include "passes/cleanup/merge_constants.h"

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"
#include "lib/analysis/conventions.h"
#include "lib/analysis/substitution.h"
#include "lib/rewrite/inherit.h"

namespace hlo {
namespace {

struct ConstantKey {
  friend bool operator==(const ConstantKey& a, const ConstantKey& b) {
    return a.shape == b.shape && a.domain == b.domain && a.literal->IsIdentical(*b.literal);
  }
  template <typename H>
  friend H AbslHashValue(H state, const ConstantKey& key) {
    return H::combine(std::move(state), key.literal->Hash(), key.shape, key.domain);
  }

  const Literal* literal;
  Shape shape;
  uint32_t domain;
};

// For each id, a number shared by the instructions that operand edges connect without passing
// through a `domain`.
std::vector<uint32_t> NumberDomains(const Computation& computation) {
  std::vector<uint32_t> domains(computation.id_bound());
  std::vector<const Instruction*> pending;
  for (const Instruction* seed : computation.instructions()) {
    const auto reach = [&](const Instruction* next) {
      if (domains[next->id()] != 0 || next->Is(Opcode::kDomain)) return;
      domains[next->id()] = seed->id() + 1;
      pending.push_back(next);
    };
    reach(seed);
    while (!pending.empty()) {
      const Instruction* current = pending.back();
      pending.pop_back();
      for (const Instruction* operand : current->operands()) reach(operand);
      for (const Instruction* user : current->users()) reach(user);
    }
  }
  return domains;
}

// A control predecessor could depend on the users of an equal constant, and so close a cycle.
bool IsMergeableConstant(const Instruction& instruction) {
  return instruction.literal().is_known() && !instruction.is_opaque() &&
         instruction.control_predecessors().empty();
}

}  // namespace

void MergeConstants(Computation& computation, Editor& editor,
                    absl::FunctionRef<Shape(const Instruction&)> compared_shape) {
  std::vector<Instruction*> constants = computation.InstructionsWith(Opcode::kConstant);
  std::erase_if(constants,
                [](const Instruction* constant) { return !IsMergeableConstant(*constant); });
  if (constants.size() < 2) return;

  const bool has_domains = !computation.InstructionsWith(Opcode::kDomain).empty();
  std::vector<uint32_t> domains;
  if (has_domains) domains = NumberDomains(computation);
  absl::flat_hash_map<ConstantKey, Instruction*> firsts;
  firsts.reserve(constants.size());
  for (Instruction* constant : constants) {
    if (constant->is_removed()) continue;
    const Shape compared = compared_shape(*constant);
    if (!compared) continue;
    const bool is_exact = constant->shape().is_dynamic() ||
                          (compared != constant->shape() && IsLayoutObserved(*constant));
    const ConstantKey key{&constant->literal(), is_exact ? constant->shape() : compared,
                          has_domains ? domains[constant->id()] : 0};
    Instruction* first = firsts.emplace(key, constant).first->second;
    if (first == constant || constant->has_control_edges()) continue;
    if (!ArePinnedAlike(*first, *constant)) continue;
    if (first->shape() != constant->shape() && IsLayoutObserved(*constant)) continue;
    if (constant->is_root() && !MayBecomeRoot(*first)) continue;
    editor.In(computation).Substitute(constant, first);
    editor.NoteChange();
  }
}

bool MayBecomeRoot(const Instruction& value) {
  const Computation& computation = *value.parent();
  return computation.is_fused() ? value.user_count() == 0
                                : RootMayHaveSharding(computation, value.sharding());
}

}  // namespace hlo
