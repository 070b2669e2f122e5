// Rules for dynamic-slice, dynamic-update-slice, gather and scatter.

#include <algorithm>
#include <optional>

#include "passes/simplify/algsimp/range.h"
#include "passes/simplify/algsimp/rule.h"

namespace hlo::algsimp {
namespace {

// The part of its first operand that a dynamic-slice reads or a dynamic-update-slice writes.
Shape WindowOf(const Instruction& x) {
  return x.Is(kDynamicSlice) ? x.shape() : x.operand(1)->shape();
}

InstructionSpan StartsOf(const Instruction& x) {
  return x.operands().subspan(x.Is(kDynamicSlice) ? 1 : 2);
}

int64_t LastStart(const Instruction& x, int64_t d) {
  return x.operand(0)->shape().dimension(d) - WindowOf(x).dimension(d);
}

// The start after clamping, if it is known. Back ends disagree on an index beyond the range of s64.
std::optional<int64_t> KnownStart(Instruction* start, int64_t last) {
  if (last == 0) return 0;
  const Literal* value = SplatOf(*start);
  if (value == nullptr || IntegerAt(*value, 0) > INT64_MAX) return std::nullopt;
  return std::clamp<int64_t>(value->GetInt(0), 0, last);
}

std::optional<SliceRanges> KnownWindow(const Instruction& x) {
  if (!HasScalarStarts(x) || WindowOf(x).element_count() == 0) return std::nullopt;
  SliceRanges ranges;
  for (int64_t d = 0; d < WindowOf(x).rank(); ++d) {
    const std::optional<int64_t> start = KnownStart(StartsOf(x)[d], LastStart(x, d));
    if (!start) return std::nullopt;
    ranges.push_back({*start, *start + WindowOf(x).dimension(d), 1});
  }
  return ranges;
}

// For two instructions on arrays of the same sizes.
bool SameWindow(const Instruction& a, const Instruction& b) {
  if (!SameDimensions(WindowOf(a), WindowOf(b)) || !HasScalarStarts(a) || !HasScalarStarts(b)) {
    return false;
  }
  for (int64_t d = 0; d < WindowOf(a).rank(); ++d) {
    if (LastStart(a, d) != 0 && !SameElements(StartsOf(a)[d], StartsOf(b)[d])) return false;
  }
  return true;
}

Value SliceAtKnownStart(Instruction& root) {
  const std::optional<SliceRanges> ranges = KnownWindow(root);
  return ranges ? Slice(root.operand(0), *ranges) : Value();
}

// A start that is clamped to the same place as `start` is, and takes less to compute; or nothing.
Value SimplerStart(Instruction* start, int64_t last) {
  if (last == 0) return start->Is(kConstant) ? Value() : ZerosLike(start);
  if (As(start, kClamp) == nullptr || start->element_type() == ElementType::kU64) return {};
  const bool is_looser =
      RangeOf(start->operand(0)).high <= 0 && RangeOf(start->operand(2)).low >= last;
  return is_looser ? start->operand(1) : nullptr;
}

Value SimplifyStarts(Instruction& root) {
  if (!HasScalarStarts(root)) return {};
  const InstructionSpan starts = StartsOf(root);
  for (size_t d = 0; d < starts.size(); ++d) {
    const Value simpler = SimplerStart(starts[d], LastStart(root, d));
    if (!simpler.is_null())
      return WithOperand(root, root.operand_count() - starts.size() + d, simpler);
  }
  return {};
}

Value ReadBackUpdate(Instruction& root) {
  const Instruction* update = As(root.operand(0), kDynamicUpdateSlice);
  return update != nullptr && SameWindow(root, *update) ? update->operand(1) : nullptr;
}

Value IndexInsteadOfIota(Instruction& root) {
  const Instruction* iota = As(root.operand(0), kIota);
  if (iota == nullptr || !HasScalarStarts(root)) return {};
  const int64_t d = iota->Get(attr::kIotaDimension);
  Instruction* start = StartsOf(root)[d];
  const Range valid = {0, LastStart(root, d)};
  if (root.shape().dimension(d) != 1 || start->element_type() != root.element_type()) return {};
  if (valid.Contains(RangeOf(start))) return SplatLike(&root, start);
  const ElementType type = root.element_type();
  if (type == ElementType::kU64 || !RangeOfType(type).Contains(valid)) return {};
  return SplatLike(&root, Elementwise(kClamp, {0, start, LastStart(root, d)}));
}

Value DynamicSliceOfReshape(Instruction& root) {
  const Instruction* reshape = As(root.operand(0), kReshape);
  if (reshape == nullptr || !HasScalarStarts(root) || root.shape().rank() == 0) return {};
  Instruction* x = reshape->operand(0);
  const Dimensions sources =
      TrackThroughReshape(reshape->shape().dimensions(), x->shape().dimensions());
  IntList sizes = ToList(x->shape().dimensions());
  Values starts(sizes.size(), ZerosLike(root.operand(1)));
  for (size_t d = 0; d < sources.size(); ++d) {
    if (LastStart(root, d) == 0) continue;
    if (sources[d] == kNoDimension) return {};
    sizes[sources[d]] = root.shape().dimension(d);
    starts[sources[d]] = StartsOf(root)[d];
  }
  return Reshape(DynamicSlice(x, starts, sizes), root.shape().dimensions());
}

Value UpdateAllOrNothing(Instruction& root) {
  if (WindowOf(root).element_count() == 0) return root.operand(0);
  return SameDimensions(WindowOf(root), root.shape()) ? root.operand(1) : nullptr;
}

Value DropIdleUpdate(Instruction& root) {
  Instruction* x = root.operand(0);
  if (IsSplat(*x) && SameElements(x, root.operand(1))) return x;
  const Instruction* part = As(root.operand(1), kDynamicSlice);
  return part != nullptr && part->operand(0) == x && SameWindow(root, *part) ? x : nullptr;
}

Value DropOverwrittenUpdate(Instruction& root) {
  const Instruction* earlier = As(root.operand(0), kDynamicUpdateSlice);
  if (earlier == nullptr || !IsSingleUse(*earlier) || !SameWindow(root, *earlier)) return {};
  return WithOperand(root, 0, earlier->operand(0));
}

// An update that comes from a custom call may be a transfer to the host, which is found by the
// dynamic-update-slice after it.
Value PadInsteadOfUpdate(Instruction& root) {
  if (!IsUniform(*root.operand(0)) || root.operand(1)->Is(kCustomCall)) return {};
  const std::optional<SliceRanges> ranges = KnownWindow(root);
  if (!ranges) return {};
  Padding padding;
  for (int64_t d = 0; d < root.shape().rank(); ++d) {
    padding.push_back({(*ranges)[d].start, root.shape().dimension(d) - (*ranges)[d].limit, 0});
  }
  return Pad(root.operand(1), ScalarOf(root.operand(0)), padding);
}

// Whether `root` adds `x` to `update`, which has the opcode, starts from zeros and has no other
// use.
bool AddsUpdatedZeros(Instruction& root, Opcode opcode, Capture& x, Capture& update) {
  const auto from_zeros = [](const Instruction& i) { return IsZero(*i.operand(0)); };
  return Is(root, m::Add(x, m::Both(m::Op{opcode}(), m::OneUse(Where(update, from_zeros))))) &&
         x.get() != update.get();
}

Value AddInWindow(Instruction& root) {
  Capture x, update;
  if (!AddsUpdatedZeros(root, kDynamicUpdateSlice, x, update) || !HasScalarStarts(*update))
    return {};
  const Value u = update->operand(1);
  if (u.shape().element_count() == 0) return {};
  const Values starts(StartsOf(*update).begin(), StartsOf(*update).end());
  return DynamicUpdateSlice(x, DynamicSlice(x, starts, u.sizes()) + u, starts);
}

// With one index vector, the result is one slice under other sizes.
Value SliceInsteadOfGather(Instruction& root) {
  Instruction* x = root.operand(0);
  const IntList& indexed = root.Get(attr::kStartIndexMap);
  const IntList& sizes = root.Get(attr::kSliceSizes);
  const Literal* starts = LiteralOf(*root.operand(1));
  if (starts == nullptr || starts->shape().element_count() != std::ssize(indexed)) return {};
  if (Product(sizes) != root.shape().element_count()) return {};
  SliceRanges ranges;
  for (int64_t d = 0; d < x->shape().rank(); ++d) {
    const int64_t position = PositionOf(indexed, d);
    const WideInt wanted = position != kNoDimension ? IntegerAt(*starts, position) : 0;
    if (wanted > INT64_MAX) return {};
    const int64_t start =
        std::clamp<int64_t>(static_cast<int64_t>(wanted), 0, x->shape().dimension(d) - sizes[d]);
    ranges.push_back({start, start + sizes[d], 1});
  }
  return Reshape(Slice(x, ranges), root.shape().dimensions());
}

Value BroadcastInsteadOfGather(Instruction& root) {
  if (root.operand(0)->shape().element_count() != 1) return {};
  return Spread(root.operand(0), root.shape().dimensions(), {});
}

Value DropEmptyScatter(Instruction& root) {
  if (root.operand_count() != 3 || root.operand(2)->shape().element_count() != 0) return {};
  return root.operand(0);
}

Value ScatterIntoAddend(Instruction& root) {
  Capture y, scatter;
  if (!AddsUpdatedZeros(root, kScatter, y, scatter) || ReducerOf(*scatter) != kAdd) return {};
  return WithOperand(*scatter, 0, y);
}

// clang-format off
constexpr Rule kDynamicSliceRules[] = {
    {"dynamic-slice-static", kExact, "dynamic-slice(x, c) -> slice(x) or x",
     {kDynamicSlice}, kAnyOperands, kAnyType, SliceAtKnownStart},
    {"update-all-or-nothing", kExact, "dynamic-update-slice(x, u, i) -> u if u covers x, and x if u is empty",
     {kDynamicUpdateSlice}, kAnyOperands, kAnyType, UpdateAllOrNothing},
    {"simplify-starts", kExact, "a start -> 0 in a dimension that is taken whole; clamp(0, i, last) -> i",
     {kDynamicSlice, kDynamicUpdateSlice}, kAnyOperands, kAnyType, SimplifyStarts},
    {"read-back-update", kExact, "dynamic-slice(dynamic-update-slice(x, u, i), i) -> u",
     {kDynamicSlice}, {kDynamicUpdateSlice}, kAnyType, ReadBackUpdate},
    {"dynamic-slice-iota", kExact, "dynamic-slice(iota, i) -> broadcast(clamp(0, i, last)), one element long",
     {kDynamicSlice}, {kIota}, kIntegers, IndexInsteadOfIota},
    {"dynamic-slice-reshape", kExact, "dynamic-slice(reshape(x), i) -> reshape(dynamic-slice(x, i)), if the cut dimensions come through",
     {kDynamicSlice}, {kReshape}, kAnyType, DynamicSliceOfReshape},
    {"update-idle", kExact, "dynamic-update-slice(x, dynamic-slice(x, i), i) -> x; dynamic-update-slice(c, c, i) -> c",
     {kDynamicUpdateSlice}, kAnyOperands, kAnyType, DropIdleUpdate},
    {"update-overwritten", kExact, "dynamic-update-slice(dynamic-update-slice(x, u, i), v, i) -> dynamic-update-slice(x, v, i)",
     {kDynamicUpdateSlice}, {kDynamicUpdateSlice}, kAnyType, DropOverwrittenUpdate},
    {"update-uniform", kExact, "dynamic-update-slice(broadcast(s), u, c) -> pad(u)",
     {kDynamicUpdateSlice}, {kBroadcast, kConstant}, kAnyType, PadInsteadOfUpdate},
    {"add-update", kRounding, "x + dynamic-update-slice(0, u, i) -> dynamic-update-slice(x, dynamic-slice(x, i) + u, i)",
     {kAdd}, {kDynamicUpdateSlice}, kNumbers, AddInWindow},
    {"gather-static", kExact, "gather(x, c) -> reshape(slice(x)), for one index vector",
     {kGather}, {kConstant}, kAnyType, SliceInsteadOfGather},
    {"gather-one-element", kExact, "gather(x, i) -> broadcast(x), if x has one element",
     {kGather}, kAnyOperands, kAnyType, BroadcastInsteadOfGather},
    {"scatter-empty", kExact, "scatter(x, i, u) -> x, for an empty u",
     {kScatter}, kAnyOperands, kAnyType, DropEmptyScatter},
    {"add-scatter", kRounding, "y + scatter(0, i, u) -> scatter(y, i, u), if it adds",
     {kAdd}, {kScatter}, kIntegers | kFullFloats | kComplexes, ScatterIntoAddend},
};
// clang-format on

}  // namespace

RuleList DynamicSliceRules() { return kDynamicSliceRules; }

}  // namespace hlo::algsimp
