// Rules for broadcast. They merge broadcasts and do other work before them, on fewer elements.

#include <optional>

#include "passes/simplify/algsimp/rule.h"
#include "passes/simplify/dimensions.h"

namespace hlo::algsimp {
namespace {

Value MoveUniform(Instruction& root) {
  Instruction* x = root.operand(0);
  if (!IsUniform(*x) || x->shape().element_count() == 0) return {};
  if (root.Is(kPad) && !SameElements(IsSplat(*x) ? x : x->operand(0), root.operand(1))) return {};
  return SplatLike(&root, ScalarOf(x));
}

Value DropIdleBroadcast(Instruction& root) {
  Instruction* x = root.operand(0);
  if (x->shape().element_count() != root.shape().element_count()) return {};
  if (IsSplat(*x)) return SplatLike(&root, ScalarOf(x));
  if (Ascends(PlacesOf(root))) return Reshape(x, root.shape().dimensions());
  if (x->shape().rank() != root.shape().rank()) return {};
  return Transpose(x, InversePermutation(root.Get(attr::kDimensions)));
}

Value MergeBroadcasts(Instruction& root) {
  const Instruction* inner = As(root.operand(0), kBroadcast);
  if (inner == nullptr) return {};
  return Broadcast(inner->operand(0), root.shape().dimensions(),
                   Pick(root.Get(attr::kDimensions), inner->Get(attr::kDimensions)));
}

Value BroadcastOfReshape(Instruction& root) {
  Capture x;
  if (!Is(root, m::Broadcast(m::Reshape(x)))) return {};
  const IntSpan sizes = x->shape().dimensions();
  if (!DifferInUnitsOnly(sizes, root.operand(0)->shape().dimensions())) return {};
  const std::optional<Dimensions> placed =
      PlaceDimensions(sizes, root.shape().dimensions(), PlacesOf(root));
  return placed ? Broadcast(x, root.shape().dimensions(), *placed) : Value();
}

Value ReshapeOfBroadcast(Instruction& root) {
  const Instruction* broadcast = As(root.operand(0), kBroadcast);
  if (broadcast == nullptr) return {};
  const IntSpan sizes = root.shape().dimensions();
  const Dimensions places =
      Pick(TrackThroughReshape(broadcast->shape().dimensions(), sizes), PlacesOf(*broadcast));
  if (Contains(places, kNoDimension)) return {};
  return Spread(broadcast->operand(0), sizes, places);
}

// Back ends expect a broadcast's dimensions to ascend.
Value TransposeOfBroadcast(Instruction& root) {
  const Instruction* broadcast = As(root.operand(0), kBroadcast);
  if (broadcast == nullptr) return {};
  const Dimensions places =
      Pick(InversePermutation(root.Get(attr::kDimensions)), PlacesOf(*broadcast));
  if (!Ascends(places)) return {};
  return Spread(broadcast->operand(0), root.shape().dimensions(), places);
}

Value SliceOfBroadcast(Instruction& root) {
  const Instruction* broadcast = As(root.operand(0), kBroadcast);
  if (broadcast == nullptr) return {};
  const IntList& dimensions = broadcast->Get(attr::kDimensions);
  SliceRanges ranges;
  for (const int64_t d : dimensions) ranges.push_back(root.Get(attr::kSlice)[d]);
  return Broadcast(Slice(broadcast->operand(0), ranges), root.shape().dimensions(), dimensions);
}

Value DynamicSliceOfBroadcast(Instruction& root) {
  const Instruction* broadcast = As(root.operand(0), kBroadcast);
  if (broadcast == nullptr || !HasScalarStarts(root)) return {};
  const IntList& dimensions = broadcast->Get(attr::kDimensions);
  Values starts;
  for (const int64_t d : dimensions) starts.emplace_back(root.operand(1 + d));
  const Value part =
      DynamicSlice(broadcast->operand(0), starts, Pick(root.shape().dimensions(), dimensions));
  return Broadcast(part, root.shape().dimensions(), dimensions);
}

Value ReverseOfBroadcast(Instruction& root) {
  Instruction* broadcast = As(root.operand(0), kBroadcast);
  if (broadcast == nullptr) return {};
  for (const int64_t d : PlacesOf(*broadcast)) {
    if (Contains(root.Get(attr::kDimensions), d)) return {};
  }
  return broadcast;
}

// The broadcast that all operands of `root` are like, apart from the uniform ones.
const Instruction* CommonBroadcast(const Instruction& root) {
  for (const Instruction* operand : root.operands()) {
    if (!operand->Is(kBroadcast) && !operand->Is(kConstant) && operand->shape().rank() != 0) {
      return nullptr;
    }
  }
  const Instruction* common = nullptr;
  const Instruction* uniform = nullptr;
  for (Instruction* operand : root.operands()) {
    if (operand->shape().rank() == 0) continue;
    if (IsUniform(*operand)) {
      if (operand->Is(kBroadcast) && operand->operand(0)->shape().rank() == 0) uniform = operand;
      continue;
    }
    if (As(operand, kBroadcast) == nullptr) return nullptr;
    if (common != nullptr && operand->attributes() != common->attributes()) return nullptr;
    common = operand;
  }
  return common != nullptr ? common : uniform;
}

Value SinkBroadcast(Instruction& root) {
  const Instruction* common = CommonBroadcast(root);
  if (common == nullptr) return {};
  const IntSpan sizes = common->operand(0)->shape().dimensions();
  Values operands;
  for (Instruction* operand : root.operands()) {
    if (operand->shape().rank() == 0) {
      operands.emplace_back(operand);
    } else {
      operands.push_back(IsUniform(*operand) ? Broadcast(ScalarOf(operand), sizes, {})
                                             : operand->operand(0));
    }
  }
  return Broadcast(ApplyLike(root, operands, Shape::Array(root.element_type(), sizes)),
                   root.shape().dimensions(), common->Get(attr::kDimensions));
}

// clang-format off
constexpr Rule kBroadcastRules[] = {
    {"move-uniform", kExact, "f(broadcast(s)) -> broadcast(s), for a scalar s and an f that only moves elements",
     {kReshape, kTranspose, kReverse, kSlice, kDynamicSlice, kGather, kPad}, {kBroadcast, kConstant}, kAnyType, MoveUniform},
    {"merge-broadcasts", kExact, "broadcast(broadcast(x)) -> broadcast(x)",
     {kBroadcast}, {kBroadcast, kConstant}, kAnyType, MergeBroadcasts},
    {"broadcast-idle", kExact, "broadcast(x) -> x, reshape(x) or transpose(x), if it repeats nothing",
     {kBroadcast}, kAnyOperands, kAnyType, DropIdleBroadcast},
    {"broadcast-reshape", kExact, "broadcast(reshape(x)) -> broadcast(x), if only dimensions of size 1 change",
     {kBroadcast}, {kReshape}, kAnyType, BroadcastOfReshape},
    {"reshape-broadcast", kExact, "reshape(broadcast(x)) -> broadcast(x), if x's dimensions come through",
     {kReshape}, {kBroadcast, kConstant}, kAnyType, ReshapeOfBroadcast},
    {"transpose-broadcast", kExact, "transpose(broadcast(x)) -> broadcast(x), if x's dimensions keep their order",
     {kTranspose}, {kBroadcast, kConstant}, kAnyType, TransposeOfBroadcast},
    {"slice-broadcast", kExact, "slice(broadcast(x)) -> broadcast(slice(x))",
     {kSlice}, {kBroadcast, kConstant}, kAnyType, SliceOfBroadcast},
    {"dynamic-slice-broadcast", kExact, "dynamic-slice(broadcast(x), i) -> broadcast(dynamic-slice(x, i))",
     {kDynamicSlice}, {kBroadcast, kConstant}, kAnyType, DynamicSliceOfBroadcast},
    {"reverse-broadcast", kExact, "reverse(broadcast(x)) -> broadcast(x), over the new dimensions",
     {kReverse}, {kBroadcast, kConstant}, kAnyType, ReverseOfBroadcast},
    {"sink-broadcast", kExact, "f(broadcast(a), broadcast(b)) -> broadcast(f(a, b)), for elementwise f",
     OpcodeSet::Elementwise(), kOnlySpreadOperands, kAnyType, SinkBroadcast},
};
// clang-format on

}  // namespace

RuleList BroadcastRules() { return kBroadcastRules; }

}  // namespace hlo::algsimp
