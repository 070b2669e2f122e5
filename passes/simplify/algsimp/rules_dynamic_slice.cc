// Rules for dynamic-slice, dynamic-update-slice, gather and scatter.

#include <algorithm>
#include <optional>

#include "passes/simplify/algsimp/match.h"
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
  const Literal* value = SplatOf(start);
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

// `model` on another array, and for a dynamic-update-slice with another update.
Term AtSameStarts(const Instruction& model, Terms operands, Sketch& s) {
  operands.insert(operands.end(), StartsOf(model).begin(), StartsOf(model).end());
  return s.Like(model, operands);
}

Term SliceAtKnownStart(Instruction& root, Sketch& s) {
  const std::optional<SliceRanges> ranges = KnownWindow(root);
  return ranges ? s.Slice(root.operand(0), *ranges) : Term();
}

// A start that is clamped to the same place as `start` is, and takes less to compute; or nothing.
Term SimplerStart(Instruction* start, int64_t last, Sketch& s) {
  if (last == 0) return start->Is(kConstant) ? Term() : s.SplatLike(start, 0);
  if (As(start, kClamp) == nullptr || start->element_type() == ElementType::kU64) return {};
  const bool is_looser =
      RangeOf(start->operand(0)).high <= 0 && RangeOf(start->operand(2)).low >= last;
  return is_looser ? start->operand(1) : nullptr;
}

Term SimplifyStarts(Instruction& root, Sketch& s) {
  if (!HasScalarStarts(root)) return {};
  const InstructionSpan starts = StartsOf(root);
  for (size_t d = 0; d < starts.size(); ++d) {
    const Term simpler = SimplerStart(starts[d], LastStart(root, d), s);
    if (!simpler) continue;
    Terms operands(root.operands().begin(), root.operands().end());
    operands[operands.size() - starts.size() + d] = simpler;
    return s.Like(root, operands);
  }
  return {};
}

Term ReadBackUpdate(Instruction& root, Sketch& /*s*/) {
  const Instruction* update = As(root.operand(0), kDynamicUpdateSlice);
  return update != nullptr && SameWindow(root, *update) ? update->operand(1) : nullptr;
}

Term IndexInsteadOfIota(Instruction& root, Sketch& s) {
  const Instruction* iota = As(root.operand(0), kIota);
  if (iota == nullptr || !HasScalarStarts(root)) return {};
  const int64_t d = iota->Get(attr::kIotaDimension);
  Instruction* start = StartsOf(root)[d];
  const Range valid = {0, LastStart(root, d)};
  if (root.shape().dimension(d) != 1 || start->element_type() != root.element_type()) return {};
  Term index = start;
  if (!valid.Contains(RangeOf(start))) {
    const ElementType type = root.element_type();
    if (type == ElementType::kU64 || !RangeOfType(type).Contains(valid)) return {};
    const Term last = s.Constant(Literal::IntScalar(type, LastStart(root, d)));
    index = s.Add({kClamp, start->shape().Plain(), {s.SplatLike(start, 0), start, last}});
  }
  return s.Fill(index, root.shape().dimensions());
}

Term DynamicSliceOfReshape(Instruction& root, Sketch& s) {
  const Instruction* reshape = As(root.operand(0), kReshape);
  if (reshape == nullptr || !HasScalarStarts(root) || root.shape().rank() == 0) return {};
  Instruction* x = reshape->operand(0);
  const Dimensions sources =
      TrackThroughReshape(reshape->shape().dimensions(), x->shape().dimensions());
  IntList sizes(x->shape().dimensions().begin(), x->shape().dimensions().end());
  Terms operands(1 + sizes.size(), s.SplatLike(root.operand(1), 0));
  operands[0] = x;
  for (size_t d = 0; d < sources.size(); ++d) {
    if (LastStart(root, d) == 0) continue;
    if (sources[d] == kNoDimension) return {};
    sizes[sources[d]] = root.shape().dimension(d);
    operands[1 + sources[d]] = StartsOf(root)[d];
  }
  const Term part = s.Add({kDynamicSlice, Shape::Array(root.element_type(), sizes), operands,
                           Attributes().With(attr::kDynamicSliceSizes, sizes)});
  return s.Reshape(part, root.shape().dimensions());
}

Term UpdateAllOrNothing(Instruction& root, Sketch& /*s*/) {
  if (WindowOf(root).element_count() == 0) return root.operand(0);
  return SameDimensions(WindowOf(root), root.shape()) ? root.operand(1) : nullptr;
}

Term DropIdleUpdate(Instruction& root, Sketch& /*s*/) {
  Instruction* x = root.operand(0);
  if (SplatOf(x) != nullptr && SameElements(x, root.operand(1))) return x;
  return Under(root.operand(1), kDynamicSlice) == x && SameWindow(root, *root.operand(1)) ? x
                                                                                          : nullptr;
}

Term DropOverwrittenUpdate(Instruction& root, Sketch& s) {
  const Instruction* earlier = AsSingle(root.operand(0), kDynamicUpdateSlice);
  if (earlier == nullptr || !SameWindow(root, *earlier)) return {};
  return AtSameStarts(root, {earlier->operand(0), root.operand(1)}, s);
}

// An update that comes from a custom call may be a transfer to the host, which is found by the
// dynamic-update-slice after it.
Term PadInsteadOfUpdate(Instruction& root, Sketch& s) {
  if (!IsUniform(root.operand(0)) || root.operand(1)->Is(kCustomCall)) return {};
  const std::optional<SliceRanges> ranges = KnownWindow(root);
  if (!ranges) return {};
  Padding padding;
  for (int64_t d = 0; d < root.shape().rank(); ++d) {
    padding.push_back({(*ranges)[d].start, root.shape().dimension(d) - (*ranges)[d].limit, 0});
  }
  return s.Pad(root.operand(1), s.ScalarOf(root.operand(0)), padding);
}

Term AddInWindow(Instruction& root, Sketch& s) {
  for (const auto [x, update] : BothOrders(root)) {
    if (AsSingle(update, kDynamicUpdateSlice) == nullptr || !IsZero(update->operand(0))) continue;
    const Shape window = WindowOf(*update).Plain();
    if (x == update || !HasScalarStarts(*update) || window.element_count() == 0) continue;
    Terms operands = {x};
    operands.insert(operands.end(), StartsOf(*update).begin(), StartsOf(*update).end());
    const IntList sizes(window.dimensions().begin(), window.dimensions().end());
    const Term part = s.Add(
        {kDynamicSlice, window, operands, Attributes().With(attr::kDynamicSliceSizes, sizes)});
    return AtSameStarts(*update, {x, s.Binary(kAdd, part, update->operand(1))}, s);
  }
  return {};
}

// With one index vector, the result is one slice under other sizes.
Term SliceInsteadOfGather(Instruction& root, Sketch& s) {
  Instruction* x = root.operand(0);
  const IntList& indexed = root.Get(attr::kStartIndexMap);
  const IntList& sizes = root.Get(attr::kSliceSizes);
  const Literal* starts = LiteralOf(root.operand(1));
  if (starts == nullptr || starts->shape().element_count() != std::ssize(indexed)) return {};
  if (Shape::Array(root.element_type(), sizes).element_count() != root.shape().element_count()) {
    return {};
  }
  SliceRanges ranges;
  for (int64_t d = 0; d < x->shape().rank(); ++d) {
    const int64_t position = PositionOf(indexed, d);
    const WideInt wanted = position != kNoDimension ? IntegerAt(*starts, position) : 0;
    if (wanted > INT64_MAX) return {};
    const int64_t start =
        std::clamp<int64_t>(static_cast<int64_t>(wanted), 0, x->shape().dimension(d) - sizes[d]);
    ranges.push_back({start, start + sizes[d], 1});
  }
  return s.Reshape(s.Slice(x, ranges), root.shape().dimensions());
}

Term BroadcastInsteadOfGather(Instruction& root, Sketch& s) {
  if (root.operand(0)->shape().element_count() != 1) return {};
  return s.Spread(root.operand(0), root.shape().dimensions(), {});
}

Term DropEmptyScatter(Instruction& root, Sketch& /*s*/) {
  if (root.operand_count() != 3 || root.operand(2)->shape().element_count() != 0) return {};
  return root.operand(0);
}

Term ScatterIntoAddend(Instruction& root, Sketch& s) {
  for (const auto [y, scatter] : BothOrders(root)) {
    if (AsSingle(scatter, kScatter) == nullptr || y == scatter) continue;
    if (!IsZero(scatter->operand(0))) continue;
    if (ReducerOf(*scatter->callee(), root.element_type()) != kAdd) continue;
    return s.Like(*scatter, {y, scatter->operand(1), scatter->operand(2)});
  }
  return {};
}

// clang-format off
constexpr Rule kDynamicSliceRules[] = {
    {"dynamic-slice-static", kExact, "dynamic-slice(x, c) -> slice(x) or x",
     {kDynamicSlice}, kAnyType, SliceAtKnownStart},
    {"update-all-or-nothing", kExact, "dynamic-update-slice(x, u, i) -> u if u covers x, and x if u is empty",
     {kDynamicUpdateSlice}, kAnyType, UpdateAllOrNothing},
    {"simplify-starts", kExact, "a start -> 0 in a dimension that is taken whole; clamp(0, i, last) -> i",
     {kDynamicSlice, kDynamicUpdateSlice}, kAnyType, SimplifyStarts},
    {"read-back-update", kExact, "dynamic-slice(dynamic-update-slice(x, u, i), i) -> u",
     {kDynamicSlice}, kAnyType, ReadBackUpdate},
    {"dynamic-slice-iota", kExact, "dynamic-slice(iota, i) -> broadcast(clamp(0, i, last)), one element long",
     {kDynamicSlice}, kIntegers, IndexInsteadOfIota},
    {"dynamic-slice-reshape", kExact, "dynamic-slice(reshape(x), i) -> reshape(dynamic-slice(x, i)), if the cut dimensions come through",
     {kDynamicSlice}, kAnyType, DynamicSliceOfReshape},
    {"update-idle", kExact, "dynamic-update-slice(x, dynamic-slice(x, i), i) -> x; dynamic-update-slice(c, c, i) -> c",
     {kDynamicUpdateSlice}, kAnyType, DropIdleUpdate},
    {"update-overwritten", kExact, "dynamic-update-slice(dynamic-update-slice(x, u, i), v, i) -> dynamic-update-slice(x, v, i)",
     {kDynamicUpdateSlice}, kAnyType, DropOverwrittenUpdate},
    {"update-uniform", kExact, "dynamic-update-slice(broadcast(s), u, c) -> pad(u, s)",
     {kDynamicUpdateSlice}, kAnyType, PadInsteadOfUpdate},
    {"add-update", kRounding, "x + dynamic-update-slice(0, u, i) -> dynamic-update-slice(x, dynamic-slice(x, i) + u, i)",
     {kAdd}, kNumbers, AddInWindow},
    {"gather-static", kExact, "gather(x, c) -> reshape(slice(x)), for one index vector",
     {kGather}, kAnyType, SliceInsteadOfGather},
    {"gather-one-element", kExact, "gather(x, i) -> broadcast(x), if x has one element",
     {kGather}, kAnyType, BroadcastInsteadOfGather},
    {"scatter-empty", kExact, "scatter(x, i, u) -> x, for an empty u",
     {kScatter}, kAnyType, DropEmptyScatter},
    {"add-scatter", kRounding, "y + scatter(0, i, u) -> scatter(y, i, u), if it adds",
     {kAdd}, kIntegers | kFullFloats | kComplexes, ScatterIntoAddend},
};
// clang-format on

}  // namespace

RuleList DynamicSliceRules() { return kDynamicSliceRules; }

}  // namespace hlo::algsimp
