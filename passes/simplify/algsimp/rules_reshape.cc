// Rules for reshape, transpose and reverse.

#include "passes/simplify/algsimp/rule.h"

namespace hlo::algsimp {
namespace {

Value MergeReshapes(Instruction& root) {
  Instruction* x = root.operand(0);
  if (SameDimensions(x->shape(), root.shape())) return x;
  return As(x, kReshape) != nullptr ? Reshape(x, root.shape().dimensions()) : Value();
}

Value ReshapeInsteadOfTranspose(Instruction& root) {
  const IntSpan sizes = root.shape().dimensions();
  if (!Ascends(Pick(root.Get(attr::kDimensions), NonUnitDimensions(sizes)))) return {};
  return Reshape(root.operand(0), sizes);
}

Value MergeTransposes(Instruction& root) {
  const Instruction* inner = As(root.operand(0), kTranspose);
  if (inner == nullptr) return {};
  return Transpose(inner->operand(0),
                   Pick(inner->Get(attr::kDimensions), root.Get(attr::kDimensions)));
}

// Whether `x` only reorders dimensions, or adds and drops units.
bool IsShuffle(Instruction* x) {
  if (As(x, kTranspose) != nullptr) return true;
  return As(x, kReshape) != nullptr &&
         DifferInUnitsOnly(x->shape().dimensions(), x->operand(0)->shape().dimensions());
}

// The permutation that a shuffle applies to the dimensions that are not units.
Dimensions NonUnitPermutation(const Instruction& shuffle) {
  const Dimensions kept = NonUnitDimensions(shuffle.shape().dimensions());
  if (shuffle.Is(kReshape)) return SortingOrder(kept);
  return InversePermutation(SortingOrder(Pick(shuffle.Get(attr::kDimensions), kept)));
}

// `x` with the dimensions that are not units permuted, in as few steps as give `sizes`.
Value Shuffle(Instruction* x, IntSpan permutation, IntSpan sizes) {
  const IntSpan from = x->shape().dimensions();
  const Dimensions moved = Pick(NonUnitDimensions(from), permutation);
  const Dimensions units = OtherDimensions(from.size(), moved);
  Dimensions full = moved;
  if (from.size() == sizes.size()) {
    size_t next_unit = 0;
    for (size_t d = 0; d < sizes.size(); ++d) {
      if (sizes[d] == 1) full.insert(full.begin() + d, units[next_unit++]);
    }
  } else {
    full.insert(full.begin(), units.begin(), units.end());
  }
  return Reshape(Transpose(x, full), sizes);
}

Value MergeShuffles(Instruction& root) {
  constexpr int kLongestChain = 4;
  Instruction* x = root.operand(0);
  if (!(x->Is(kTranspose) || x->Is(kReshape)) || !IsShuffle(&root) || !IsShuffle(x)) return {};
  Dimensions permutation = NonUnitPermutation(root);
  for (int length = 1; length < kLongestChain && IsShuffle(x); ++length, x = x->operand(0)) {
    permutation = Pick(NonUnitPermutation(*x), permutation);
  }
  return Shuffle(x, permutation, root.shape().dimensions());
}

Value MergeReverses(Instruction& root) {
  const IntList& outer = root.Get(attr::kDimensions);
  const Instruction* inner = As(root.operand(0), kReverse);
  if (inner == nullptr) {
    return NonUnitDimensions(Pick(root.shape().dimensions(), outer)).empty() ? root.operand(0)
                                                                             : nullptr;
  }
  Dimensions reversed_once;
  for (int64_t d = 0; d < root.shape().rank(); ++d) {
    if (Contains(outer, d) != Contains(inner->Get(attr::kDimensions), d))
      reversed_once.push_back(d);
  }
  return Reverse(inner->operand(0), reversed_once);
}

Value ReshapeSmallConstant(Instruction& root) {
  const Literal* literal = LiteralOf(*root.operand(0));
  if (literal == nullptr || root.shape().element_count() > kMaxDenseSplat) return {};
  return Constant(literal->WithShape(root.shape().Plain()));
}

// clang-format off
constexpr Rule kReshapeRules[] = {
    {"merge-reshapes", kExact, "reshape(reshape(x)) -> reshape(x); reshape(x) -> x to the same sizes",
     {kReshape}, kAnyOperands, kAnyType, MergeReshapes},
    {"reshape-constant", kExact, "reshape(c) -> c, up to 16 elements",
     {kReshape}, {kConstant}, kAnyType, ReshapeSmallConstant},
    {"transpose-units", kExact, "transpose(x) -> reshape(x) or x, if only dimensions of size 1 move",
     {kTranspose}, kAnyOperands, kAnyType, ReshapeInsteadOfTranspose},
    {"merge-transposes", kExact, "transpose(transpose(x)) -> transpose(x) or x",
     {kTranspose}, {kTranspose}, kAnyType, MergeTransposes},
    {"merge-shuffles", kExact, "a chain of transposes and size-1 reshapes -> at most one of each",
     {kTranspose, kReshape}, {kTranspose, kReshape}, kAnyType, MergeShuffles, kShrinks},
    {"merge-reverses", kExact, "reverse(reverse(x)) -> reverse(x) or x; reverse(x) -> x over size 1",
     {kReverse}, kAnyOperands, kAnyType, MergeReverses},
};
// clang-format on

}  // namespace

RuleList ReshapeRules() { return kReshapeRules; }

}  // namespace hlo::algsimp
