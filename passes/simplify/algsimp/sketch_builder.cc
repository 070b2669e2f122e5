#include "passes/simplify/algsimp/sketch_builder.h"

#include <algorithm>

#include "lib/analysis/conventions.h"
#include "passes/simplify/algsimp/match.h"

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
bool IsSplatStep(const Sketch::Step& step, const Sketch& sketch) {
  if (step.opcode != kBroadcast) return step.opcode == kConstant && step.shape.rank() == 0;
  const Term& source = step.operands[0];
  if (source.shape().rank() != 0) return false;
  return source.instruction() != nullptr ? source.instruction()->Is(kConstant)
                                         : sketch.steps()[source.step()].opcode == kConstant;
}

// Whether a reshape in the place of `root` would merge with the one that follows.
bool FeedsReshape(const Instruction& root) {
  return IsSingleUse(root) && As(root.users()[0], kReshape) != nullptr;
}

bool MayReadLater(const Instruction& x) {
  constexpr int64_t kMaxUsersToCheck = 64;
  return (x.Is(kConstant) || x.user_count() <= kMaxUsersToCheck) && !MayBeOverwritten(x);
}

// Whether `term` is made of splats and of elementwise steps on whole arrays, which any backend can
// compile wherever they stand.
bool IsLocalArithmetic(const Instruction& root, Term term, const Sketch& sketch) {
  if (const Instruction* x = term.instruction()) {
    return x->shape() == x->shape().Plain() &&
           (std::ranges::count(root.operands(), x) != 0 || MayReadLater(*x));
  }
  const Sketch::Step& step = sketch.steps()[term.step()];
  if (IsSplatStep(step, sketch)) return true;
  return IsElementwise(step.opcode) && std::ranges::all_of(step.operands, [&](Term operand) {
           return operand.dimensions() == term.dimensions() &&
                  IsLocalArithmetic(root, operand, sketch);
         });
}

// What is left to do after a backend: a view may skip another, and arithmetic may get shorter.
bool KeepsBuffers(const Instruction& root, Term result, const Sketch& sketch) {
  if (result.shape() != root.shape()) return false;
  if (IsView(root)) return true;
  if (!IsElementwise(root.opcode()) || root.Is(kCopy)) return false;
  if (const Instruction* existing = result.instruction()) {
    return !NeedsOwnBuffer(root) && MayReadLater(*existing);
  }
  const bool is_constant = sketch.steps()[result.step()].opcode == kConstant;
  return !(is_constant && NeedsOwnBuffer(root)) && IsLocalArithmetic(root, result, sketch);
}

}  // namespace

Instruction* SketchBuilder::Build(Instruction& root, Term result, Payoff payoff, Sketch& sketch,
                                  Rewriter& rewriter) {
  if (result.instruction() == &root || !Compatible(result.shape(), root.shape())) return nullptr;
  if (root.HasOwnSideEffect() || (!root.callees().empty() && sketch.effects().Has(root))) {
    return nullptr;
  }
  if (const Instruction* existing = result.instruction()) {
    if (!ShardingsAllow(root, *existing)) return nullptr;
    if (existing->shape() != root.shape() && !UsersIgnoreLayout(root)) return nullptr;
  }
  if (sketch.is_after_backend() && !KeepsBuffers(root, result, sketch)) return nullptr;
  if (!Pays(root, result, payoff, sketch)) return nullptr;
  created_.clear();
  built_.assign(sketch.steps().size(), nullptr);
  rewriter.BuildFor(&root);
  return Create(result, root.shape(), sketch, rewriter, root);
}

bool SketchBuilder::Pays(const Instruction& root, Term result, Payoff payoff,
                         const Sketch& sketch) {
  if (result.instruction() != nullptr) return true;
  const Sketch::Step& last = sketch.steps()[result.step()];
  census_.Begin(*root.parent());
  needed_.assign(result.step() + 1, false);
  needed_.back() = true;
  int64_t to_free = payoff == kShrinks ? 1 : 0;
  if (last.opcode == kReshape && !root.Is(kReshape) && FeedsReshape(root)) --to_free;
  for (size_t step = needed_.size(); step-- > 0;) {
    if (!needed_[step]) continue;
    ++to_free;
    for (const Term& operand : sketch.steps()[step].operands) {
      if (operand.instruction() == &root) return false;
      if (operand.instruction() != nullptr) {
        census_.Keep(*operand.instruction());
      } else {
        needed_[operand.step()] = true;
      }
    }
  }
  if (payoff == kAnySize || IsSplatStep(last, sketch)) return true;
  census_.ForEachFreed(root, [&to_free](const Instruction&) { return --to_free > 0; });
  return to_free <= 0;
}

// Goes by operands, not by the order of the steps, which depends on the order in which the compiler
// evaluates arguments. The recursion is as deep as one rule's result.
Instruction* SketchBuilder::Create(Term term, Shape shape, Sketch& sketch, Rewriter& rewriter,
                                   const Instruction& root) {
  if (term.instruction() != nullptr) return term.instruction();
  if (built_[term.step()] != nullptr) return built_[term.step()];
  const Sketch::Step& step = sketch.steps()[term.step()];
  absl::InlinedVector<Instruction*, 3> operands;
  for (const Term& operand : step.operands) {
    operands.push_back(Create(operand, operand.shape(), sketch, rewriter, root));
  }
  Instruction* instruction = nullptr;
  if (step.opcode == kConstant) {
    instruction = rewriter.Constant(step.literal.WithShape(shape));
    sketch.NoteConstant(instruction);
  } else {
    const ComputationSpan callees(&step.callee, step.callee != nullptr ? 1 : 0);
    instruction = rewriter.Add({step.opcode, shape, operands, step.attributes, callees});
    if (SplatOf(instruction) == nullptr) rewriter.Derive(instruction, root);
    if (instruction->sharding() && !ShardingCarriesOver(root, *instruction)) {
      instruction->set_sharding({});
    }
  }
  created_.push_back(instruction);
  return built_[term.step()] = instruction;
}

}  // namespace hlo::algsimp
