#include "passes/simplify/algsimp/replacer.h"

#include <algorithm>

#include "lib/analysis/conventions.h"
#include "lib/build/materialize.h"

namespace hlo::algsimp {
namespace {

// A replacement without a sharding inherits one. That must not alter an interface, nor reach an
// instruction whose sharding has to agree with that of a callee.
bool ShardingsAllow(const Instruction& root, const Instruction& replacement) {
  if (!root.sharding() && !replacement.sharding()) return true;
  if (root.sharding() && replacement.sharding()) {
    return SameSharding(root.sharding(), replacement.sharding());
  }
  if (root.is_root()) return false;
  return replacement.sharding() ||
         !(replacement.Is(kParameter) || replacement.Is(kWhile) || replacement.Is(kCall) ||
           replacement.Is(kConditional) || replacement.is_root() || replacement.is_opaque());
}

// Tiles that were chosen for one array say nothing about an array of other sizes.
bool ShardingCarriesOver(const Instruction& from, const Instruction& to) {
  const Sharding::Kind kind = from.sharding()->kind;
  if (from.shape().is_tuple() || to.shape().is_tuple()) return false;
  return (kind != Sharding::Kind::kTiled && kind != Sharding::Kind::kNamed) ||
         SameDimensions(from.shape(), to.shape());
}

// A scalar constant, or the broadcast of one. It takes no work, and lets its users be simplified.
bool IsSplatStep(const Value& step) {
  const Value& source = step.node()->opcode == kBroadcast ? step.node()->operands[0] : step;
  return source.rank() == 0 && LiteralIn(source) != nullptr;
}

// Whether a reshape in the place of `root` would merge with the one that follows.
bool FeedsReshape(const Instruction& root) {
  return IsSingleUse(root) && As(root.users()[0], kReshape) != nullptr;
}

bool MayReadLater(const Instruction& x) {
  constexpr int64_t kMaxUsersToCheck = 64;
  return (x.Is(kConstant) || x.user_count() <= kMaxUsersToCheck) && !MayBeOverwritten(x);
}

// Whether `value` is made of splats and of elementwise steps on whole arrays, which any backend can
// compile wherever they stand.
bool IsLocalArithmetic(const Instruction& root, const Value& value) {
  if (const Instruction* x = value.instruction()) {
    return IsRowMajor(*x) && (std::ranges::count(root.operands(), x) != 0 || MayReadLater(*x));
  }
  const auto fits = [&](const Value& operand) {
    return operand.sizes() == value.sizes() && IsLocalArithmetic(root, operand);
  };
  return IsSplatStep(value) ||
         (IsElementwise(value.node()->opcode) && std::ranges::all_of(value.node()->operands, fits));
}

// What is left to do after a backend: a view may skip another, and arithmetic may get shorter, in
// the types that the backend has chosen.
bool KeepsBuffers(const Instruction& root, const Value& value) {
  if (value.shape() != root.shape()) return false;
  if (IsView(root)) return true;
  if (!IsElementwise(root.opcode()) || root.Is(kCopy)) return false;
  if (const Instruction* x = value.instruction()) return !NeedsOwnBuffer(root) && MayReadLater(*x);
  if (value.node()->opcode == kConstant) return !NeedsOwnBuffer(root);
  return !root.Is(kConvert) && IsLocalArithmetic(root, value);
}

}  // namespace

Instruction* Replacer::Build(Instruction& root, const Value& proposal, Payoff payoff) {
  if (!proposal.ok() || !Compatible(proposal.shape(), root.shape())) return nullptr;
  const Value value = twins_.Reuse(proposal, root);
  if (value.instruction() == &root || editor_.effects().Has(root)) return nullptr;
  if (editor_.after_backend() && !KeepsBuffers(root, value)) return nullptr;
  if (Instruction* existing = value.instruction()) {
    const bool layouts_allow = existing->shape() == root.shape() || UsersIgnoreLayout(root);
    return layouts_allow && ShardingsAllow(root, *existing) ? existing : nullptr;
  }
  if (!Pays(root, value, payoff)) return nullptr;

  Rewriter& rewriter = editor_.At(root);
  Instruction* replacement = rewriter.Build(Conform(value, root.shape()));
  for (Instruction* step : rewriter.built()) {
    if (step->Is(kConstant) || IsSplat(*step)) {  // Others may come to share it.
      step->set_metadata(nullptr);
      step->set_annotations({});
      if (step->Is(kConstant)) twins_.NoteConstant(step);
    } else if (rewriter.Derive(step, root)->sharding() && !ShardingCarriesOver(root, *step)) {
      step->set_sharding({});
    }
  }
  return replacement;
}

bool Replacer::Pays(const Instruction& root, const Value& value, Payoff payoff) {
  // One operation on what exists takes the place of the root, whatever else goes.
  const auto exists = [&](const Value& x) {
    return x.instruction() != nullptr && x.instruction() != &root;
  };
  if (payoff != kShrinks && std::ranges::all_of(value.node()->operands, exists)) return true;

  census_.Begin(*root.parent());
  shared_steps_.clear();
  steps_.assign(1, value.node());
  // NOLINTNEXTLINE(modernize-loop-convert): the loop adds steps.
  for (size_t next = 0; next < steps_.size(); ++next) {
    for (const Value& operand : steps_[next]->operands) {
      if (operand.instruction() == &root) return false;
      if (operand.instruction() != nullptr) {
        census_.Keep(*operand.instruction());
      } else if (operand.node()->references == 1 || shared_steps_.insert(operand.node()).second) {
        steps_.push_back(operand.node());
      }
    }
  }
  if (payoff == kAnySize || IsSplatStep(value)) return true;
  int64_t to_free = std::ssize(steps_) + (payoff == kShrinks ? 1 : 0);
  if (value.node()->opcode == kReshape && !root.Is(kReshape) && FeedsReshape(root)) --to_free;
  census_.ForEachFreed(root, [&to_free](const Instruction&) { return --to_free > 0; });
  return to_free <= 0;
}

}  // namespace hlo::algsimp
