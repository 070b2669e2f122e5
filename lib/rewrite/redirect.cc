// Moves uses from one value to another, and edits parameter lists together with their callers.

#include "lib/rewrite/redirect.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "lib/rewrite/builder.h"
#include "lib/rewrite/control_edges.h"
#include "lib/rewrite/inherit.h"
#include "lib/support/limits.h"

namespace hlo {
namespace {

constexpr int64_t kDroppedOperand = -1;

bool HasRepeats(InstructionSpan operands) {
  absl::InlinedVector<const Instruction*, 16> sorted(operands.begin(), operands.end());
  std::ranges::sort(sorted);
  return std::ranges::adjacent_find(sorted) != sorted.end();
}

// For each operand, the position at which the same value is first passed.
std::vector<int64_t> FirstOccurrences(InstructionSpan operands) {
  absl::flat_hash_map<const Instruction*, int64_t> first;
  std::vector<int64_t> positions;
  for (const Instruction* operand : operands) {
    positions.push_back(first.try_emplace(operand, positions.size()).first->second);
  }
  return positions;
}

// Element 0 of the shape of a start, and of each update, lists the operands.
void UpdateAsyncShapes(Instruction& start) {
  std::vector<Shape> operands;
  for (const Instruction* parameter : start.callee()->parameters()) {
    operands.push_back(parameter->shape());
  }
  for (Instruction* link = &start; !link->Is(Opcode::kAsyncDone); link = link->users().front()) {
    std::vector<Shape> parts(link->shape().elements().begin(), link->shape().elements().end());
    parts[0] = Shape::Tuple(operands);
    link->set_shape(Shape::Tuple(parts));
  }
}

// Keeps operand i if `heirs[i]` is i. Otherwise its aliases pass to that earlier operand, or go.
void KeepOperands(Instruction& caller, const std::vector<int64_t>& heirs) {
  std::vector<Instruction*> kept;
  std::vector<int64_t> new_numbers(caller.operand_count(), kDroppedOperand);
  for (int64_t i = 0; i < caller.operand_count(); ++i) {
    if (i >= heirs.size() || heirs[i] == i) {
      new_numbers[i] = static_cast<int64_t>(kept.size());
      kept.push_back(caller.operand(i));
    } else if (heirs[i] != kDroppedOperand) {
      new_numbers[i] = new_numbers[heirs[i]];
    }
  }
  caller.SetOperands(kept);

  if (caller.Has(attr::kOutputToOperandAliasing)) {
    OperandAliases aliases = caller.Get(attr::kOutputToOperandAliasing);
    for (OperandAlias& alias : aliases) alias.operand = new_numbers[alias.operand];
    std::erase_if(aliases, [](const OperandAlias& a) { return a.operand == kDroppedOperand; });
    caller.Set(attr::kOutputToOperandAliasing, std::move(aliases));
  }
  if (caller.Is(Opcode::kAsyncStart)) UpdateAsyncShapes(caller);
}

// One edit, with the merges that it sets off in fusions and in the fusions within those.
class Redirector {
 public:
  void Redirect(Instruction& old_value, Instruction& replacement);
  std::vector<Instruction*> DropParameters(InstructionSpan dead);

 private:
  bool MayMerge(const Instruction& fusion, int64_t first_repeat) const;
  void MergeRepeatedOperands(Instruction& fusion);
  void CloseParameterGaps(Computation& computation, InstructionSpan dead);

  int merge_depth_ = 0;
  bool dropping_ = false;
};

void Redirector::Redirect(Instruction& old_value, Instruction& replacement) {
  absl::InlinedVector<Instruction*, 4> fusions;
  for (Instruction* user : old_value.users()) {
    if (user->Is(Opcode::kFusion) && user != &replacement &&
        user->operand_count() <= kMaxParametersDroppedSingly) {
      fusions.push_back(user);
    }
  }
  old_value.ReplaceUsesWith(&replacement);
  if (old_value.is_root()) old_value.parent()->set_root(&replacement);
  for (Instruction* fusion : fusions) MergeRepeatedOperands(*fusion);

  if (const Interned<Origin> origin = old_value.annotations().origin;
      origin && Compatible(old_value.shape(), replacement.shape())) {
    replacement.mutable_annotations().origin = origin;
  }
}

std::vector<Instruction*> Redirector::DropParameters(InstructionSpan dead) {
  Computation& computation = *dead.front()->parent();
  std::vector<int64_t> heirs(computation.parameter_count());
  std::iota(heirs.begin(), heirs.end(), 0);
  for (const Instruction* parameter : dead) heirs[parameter->parameter_number()] = kDroppedOperand;

  dropping_ = true;
  CloseParameterGaps(computation, dead);
  dropping_ = false;

  std::vector<Instruction*> operands;
  for (const CallSite site : computation.call_sites()) {
    for (const Instruction* parameter : dead) {
      operands.push_back(site.instruction->operand(parameter->parameter_number()));
    }
    KeepOperands(*site.instruction, heirs);
  }
  return operands;
}

// Merging only tidies, so it is left out wherever it could do harm.
bool Redirector::MayMerge(const Instruction& fusion, int64_t first_repeat) const {
  const Computation& fused = *fusion.callee();
  if (fusion.Get(attr::kFusionKind) == FusionKind::kCustom || fusion.is_opaque() ||
      merge_depth_ >= kMaxNesting || fused.call_sites().size() != 1 ||
      fused.parameter_count() != fusion.operand_count() || fused.root()->Is(Opcode::kParameter)) {
    return false;
  }
  return std::ranges::none_of(fused.parameters(), [&](const Instruction* parameter) {
    // A prune that is under way still holds pointers to the dead ones.
    return (dropping_ && parameter->is_dead()) || !parameter->control_predecessors().empty() ||
           (parameter->parameter_number() >= first_repeat && parameter->has_control_edges());
  });
}

void Redirector::MergeRepeatedOperands(Instruction& fusion) {
  if (!HasRepeats(fusion.operands())) return;
  std::vector<int64_t> heirs = FirstOccurrences(fusion.operands());
  int64_t first_repeat = 0;
  while (heirs[first_repeat] == first_repeat) ++first_repeat;
  if (!MayMerge(fusion, first_repeat)) return;

  ++merge_depth_;
  Computation& fused = *fusion.callee();
  for (int64_t i = first_repeat; i < heirs.size(); ++i) {
    if (heirs[i] != i) Redirect(*fused.parameter(i), *fused.parameter(heirs[i]));
  }
  std::vector<Instruction*> dead;
  for (Instruction* parameter : fused.parameters()) {
    if (!parameter->is_dead()) continue;
    dead.push_back(parameter);
    const int64_t number = parameter->parameter_number();
    if (heirs[number] == number) heirs[number] = kDroppedOperand;
  }
  const bool was_dropping = std::exchange(dropping_, false);
  CloseParameterGaps(fused, dead);
  dropping_ = was_dropping;
  KeepOperands(fusion, heirs);
  --merge_depth_;
}

// XLA derives a new parameter from the old one after a drop, and leaves it bare after a merge.
void Redirector::CloseParameterGaps(Computation& computation, InstructionSpan dead) {
  const std::vector<Instruction*> parameters(computation.parameters().begin(),
                                             computation.parameters().end());
  for (Instruction* parameter : dead) {
    BridgeControlEdges(*parameter);
    computation.Remove(parameter);
  }
  int64_t next_number = 0;
  for (Instruction* parameter : parameters) {
    if (parameter->is_removed()) continue;
    const int64_t number = next_number++;
    if (parameter->parameter_number() == number) continue;
    Instruction& renumbered =
        *Builder(computation).Parameter(number, parameter->shape(), StrCat("param_", number));
    renumbered.set_location(parameter->location());
    if (dropping_) DeriveFrom(*parameter, renumbered);
    MoveControlEdges(*parameter, renumbered);
    Redirect(*parameter, renumbered);
    computation.Remove(parameter);
  }
}

}  // namespace

void RedirectUses(Instruction& old_value, Instruction& replacement) {
  Redirector().Redirect(old_value, replacement);
}

std::vector<Instruction*> DropParameters(InstructionSpan dead) {
  return Redirector().DropParameters(dead);
}

}  // namespace hlo
