// Rules for broadcast. They merge broadcasts and do other work before them, on fewer elements.

#include <optional>

#include "passes/simplify/algsimp/match.h"
#include "passes/simplify/algsimp/rule.h"

namespace hlo::algsimp {
namespace {

Term MoveUniform(Instruction& root, Sketch& s) {
  Instruction* x = root.operand(0);
  if (!IsUniform(x) || x->shape().element_count() == 0) return {};
  if (root.Is(kPad) && !SameElements(x, root.operand(1)) &&
      Under(x, kBroadcast) != root.operand(1)) {
    return {};
  }
  return s.Fill(s.ScalarOf(x), root.shape().dimensions());
}

Term DropIdleBroadcast(Instruction& root, Sketch& s) {
  Instruction* x = root.operand(0);
  if (x->shape().element_count() != root.shape().element_count()) return {};
  if (const Literal* value = SplatOf(x)) return s.Splat(*value, root.shape().dimensions());
  if (Ascends(PlacesOf(root))) return s.Reshape(x, root.shape().dimensions());
  if (x->shape().rank() != root.shape().rank()) return {};
  return s.Transpose(x, InversePermutation(root.Get(attr::kDimensions)));
}

Term MergeBroadcasts(Instruction& root, Sketch& s) {
  const Instruction* inner = As(root.operand(0), kBroadcast);
  if (inner == nullptr) return {};
  return s.Broadcast(inner->operand(0), root.shape().dimensions(),
                     Pick(root.Get(attr::kDimensions), inner->Get(attr::kDimensions)));
}

Term BroadcastOfReshape(Instruction& root, Sketch& s) {
  Instruction* x = Under(root.operand(0), kReshape);
  if (x == nullptr) return {};
  const IntSpan sizes = x->shape().dimensions();
  if (!DifferInUnitsOnly(sizes, root.operand(0)->shape().dimensions())) return {};
  const std::optional<Dimensions> placed =
      PlaceDimensions(sizes, root.shape().dimensions(), PlacesOf(root));
  return placed ? s.Broadcast(x, root.shape().dimensions(), *placed) : Term();
}

Term ReshapeOfBroadcast(Instruction& root, Sketch& s) {
  const Instruction* broadcast = As(root.operand(0), kBroadcast);
  if (broadcast == nullptr) return {};
  const IntSpan sizes = root.shape().dimensions();
  const Dimensions places =
      Pick(TrackThroughReshape(broadcast->shape().dimensions(), sizes), PlacesOf(*broadcast));
  if (Contains(places, kNoDimension)) return {};
  return s.Spread(broadcast->operand(0), sizes, places);
}

// Back ends expect a broadcast's dimensions to ascend.
Term TransposeOfBroadcast(Instruction& root, Sketch& s) {
  const Instruction* broadcast = As(root.operand(0), kBroadcast);
  if (broadcast == nullptr) return {};
  const Dimensions places =
      Pick(InversePermutation(root.Get(attr::kDimensions)), PlacesOf(*broadcast));
  if (!Ascends(places)) return {};
  return s.Spread(broadcast->operand(0), root.shape().dimensions(), places);
}

Term SliceOfBroadcast(Instruction& root, Sketch& s) {
  const Instruction* broadcast = As(root.operand(0), kBroadcast);
  if (broadcast == nullptr) return {};
  const IntList& dimensions = broadcast->Get(attr::kDimensions);
  SliceRanges ranges;
  for (const int64_t d : dimensions) ranges.push_back(root.Get(attr::kSlice)[d]);
  return s.Broadcast(s.Slice(broadcast->operand(0), ranges), root.shape().dimensions(), dimensions);
}

Term DynamicSliceOfBroadcast(Instruction& root, Sketch& s) {
  const Instruction* broadcast = As(root.operand(0), kBroadcast);
  if (broadcast == nullptr || !HasScalarStarts(root)) return {};
  const IntList& dimensions = broadcast->Get(attr::kDimensions);
  const Dimensions sizes = Pick(root.shape().dimensions(), dimensions);
  Term part = broadcast->operand(0);
  if (IntSpan(sizes) != part.dimensions()) {
    Terms operands = {part};
    for (const int64_t d : dimensions) operands.push_back(root.operand(1 + d));
    part = s.Add({kDynamicSlice, Shape::Array(root.element_type(), sizes), operands,
                  Attributes().With(attr::kDynamicSliceSizes, {sizes.begin(), sizes.end()})});
  }
  return s.Broadcast(part, root.shape().dimensions(), dimensions);
}

Term ReverseOfBroadcast(Instruction& root, Sketch& /*s*/) {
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
    if (IsUniform(operand)) {
      if (operand->Is(kBroadcast) && operand->operand(0)->shape().rank() == 0) uniform = operand;
      continue;
    }
    if (As(operand, kBroadcast) == nullptr) return nullptr;
    if (common != nullptr && operand->attributes() != common->attributes()) return nullptr;
    common = operand;
  }
  return common != nullptr ? common : uniform;
}

Term SinkBroadcast(Instruction& root, Sketch& s) {
  const Instruction* common = CommonBroadcast(root);
  if (common == nullptr) return {};
  const IntSpan sizes = common->operand(0)->shape().dimensions();
  Terms operands;
  for (Instruction* operand : root.operands()) {
    if (operand->shape().rank() == 0) {
      operands.push_back(operand);
    } else {
      operands.push_back(IsUniform(operand) ? s.Fill(s.ScalarOf(operand), sizes)
                                            : operand->operand(0));
    }
  }
  return s.Broadcast(s.Like(root, operands, sizes), root.shape().dimensions(),
                     common->Get(attr::kDimensions));
}

// clang-format off
constexpr Rule kBroadcastRules[] = {
    {"move-uniform", kExact, "f(broadcast(s)) -> broadcast(s), for a scalar s and an f that only moves elements",
     {kReshape, kTranspose, kReverse, kSlice, kDynamicSlice, kGather, kPad}, kAnyType, MoveUniform},
    {"merge-broadcasts", kExact, "broadcast(broadcast(x)) -> broadcast(x)",
     {kBroadcast}, kAnyType, MergeBroadcasts},
    {"broadcast-idle", kExact, "broadcast(x) -> x, reshape(x) or transpose(x), if it repeats nothing",
     {kBroadcast}, kAnyType, DropIdleBroadcast},
    {"broadcast-reshape", kExact, "broadcast(reshape(x)) -> broadcast(x), if only dimensions of size 1 change",
     {kBroadcast}, kAnyType, BroadcastOfReshape},
    {"reshape-broadcast", kExact, "reshape(broadcast(x)) -> broadcast(x), if x's dimensions come through",
     {kReshape}, kAnyType, ReshapeOfBroadcast},
    {"transpose-broadcast", kExact, "transpose(broadcast(x)) -> broadcast(x), if x's dimensions keep their order",
     {kTranspose}, kAnyType, TransposeOfBroadcast},
    {"slice-broadcast", kExact, "slice(broadcast(x)) -> broadcast(slice(x))",
     {kSlice}, kAnyType, SliceOfBroadcast},
    {"dynamic-slice-broadcast", kExact, "dynamic-slice(broadcast(x), i) -> broadcast(dynamic-slice(x, i))",
     {kDynamicSlice}, kAnyType, DynamicSliceOfBroadcast},
    {"reverse-broadcast", kExact, "reverse(broadcast(x)) -> broadcast(x), over the new dimensions",
     {kReverse}, kAnyType, ReverseOfBroadcast},
    {"sink-broadcast", kExact, "f(broadcast(a), broadcast(b)) -> broadcast(f(a, b)), for elementwise f",
     OpcodeSet::Elementwise(), kAnyType, SinkBroadcast},
};
// clang-format on

}  // namespace

RuleList BroadcastRules() { return kBroadcastRules; }

}  // namespace hlo::algsimp
