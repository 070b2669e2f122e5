// Rules for slice and pad.

#include <algorithm>

#include "passes/simplify/algsimp/rule.h"
#include "passes/simplify/dimensions.h"

namespace hlo::algsimp {
namespace {

// The ranges of a slice, each ending right after its last element. One of a single element has
// stride 1, so that no stride is longer than the array.
SliceRanges TightRanges(const Instruction& slice) {
  SliceRanges ranges = slice.Get(attr::kSlice);
  for (size_t d = 0; d < ranges.size(); ++d) {
    const int64_t steps = slice.shape().dimension(d) - 1;
    if (steps == 0) ranges[d].stride = 1;
    ranges[d].limit = ranges[d].start + steps * ranges[d].stride + 1;
  }
  return ranges;
}

Value DropWholeSlice(Instruction& root) {
  return SameDimensions(root.operand(0)->shape(), root.shape()) ? root.operand(0) : nullptr;
}

Value MergeSlices(Instruction& root) {
  const Instruction* inner = As(root.operand(0), kSlice);
  if (inner == nullptr) return {};
  const SliceRanges first = TightRanges(*inner);
  SliceRanges ranges = TightRanges(root);
  for (size_t d = 0; d < ranges.size(); ++d) {
    ranges[d] = {first[d].start + ranges[d].start * first[d].stride,
                 first[d].start + (ranges[d].limit - 1) * first[d].stride + 1,
                 ranges[d].stride * first[d].stride};
  }
  return Slice(inner->operand(0), ranges);
}

Value SliceOfReshape(Instruction& root) {
  const Instruction* reshape = As(root.operand(0), kReshape);
  if (reshape == nullptr) return {};
  Instruction* x = reshape->operand(0);
  const IntSpan sizes = reshape->shape().dimensions();
  const Dimensions sources = TrackThroughReshape(sizes, x->shape().dimensions());
  SliceRanges ranges = WholeRanges(x->shape());
  for (size_t d = 0; d < sizes.size(); ++d) {
    if (root.shape().dimension(d) == sizes[d]) continue;
    if (sources[d] == kNoDimension) return {};
    ranges[sources[d]] = root.Get(attr::kSlice)[d];
  }
  return Reshape(Slice(x, ranges), root.shape().dimensions());
}

Value SliceOfReverse(Instruction& root) {
  const Instruction* reverse = As(root.operand(0), kReverse);
  if (reverse == nullptr) return {};
  SliceRanges ranges = TightRanges(root);
  for (const int64_t d : reverse->Get(attr::kDimensions)) {
    const int64_t size = reverse->shape().dimension(d);
    ranges[d] = {size - ranges[d].limit, size - ranges[d].start, ranges[d].stride};
  }
  return Reverse(Slice(reverse->operand(0), ranges), reverse->Get(attr::kDimensions));
}

Value SliceOfConcatenate(Instruction& root) {
  const Instruction* whole = As(root.operand(0), kConcatenate);
  if (whole == nullptr) return {};
  const int64_t d = whole->Get(attr::kDimensions)[0];
  SliceRanges ranges = TightRanges(root);
  Values touched;
  int64_t skipped = 0;
  int64_t end = 0;
  for (Instruction* piece : whole->operands()) {
    if (end >= ranges[d].limit) break;
    end += piece->shape().dimension(d);
    if (end <= ranges[d].start) {
      skipped = end;
    } else {
      touched.emplace_back(piece);
    }
  }
  if (std::ssize(touched) == whole->operand_count()) return {};
  ranges[d].start -= skipped;
  ranges[d].limit -= skipped;
  return Slice(Concatenate(touched, d), ranges);
}

Value SliceOfPad(Instruction& root) {
  const Instruction* pad = AsPad(root.operand(0));
  if (pad == nullptr) return {};
  Instruction* x = pad->operand(0);
  SliceRanges ranges = TightRanges(root);
  Padding padding(ranges.size());
  for (size_t d = 0; d < ranges.size(); ++d) {
    const PaddingDimension& edge = pad->Get(attr::kPadding)[d];
    const int64_t spacing = edge.interior + 1;
    const int64_t extent = pad->shape().dimension(d) - edge.low - edge.high;
    const int64_t start = ranges[d].start - edge.low;
    const int64_t limit = ranges[d].limit - edge.low;
    if (limit <= 0 || start >= extent) return SplatLike(&root, pad->operand(1));
    if (start >= 0 && limit <= extent && start % spacing == 0 &&
        (limit == start + 1 || ranges[d].stride % spacing == 0)) {
      ranges[d] = {start / spacing, (limit - 1) / spacing + 1,
                   std::max<int64_t>(ranges[d].stride / spacing, 1)};
    } else if (ranges[d].stride == 1 && (spacing == 1 || (start <= 0 && limit >= extent))) {
      padding[d] = {std::max<int64_t>(-start, 0), std::max<int64_t>(limit - extent, 0),
                    edge.interior};
      ranges[d] = {std::max<int64_t>(start, 0), std::min(limit, x->shape().dimension(d)), 1};
    } else {
      return {};
    }
  }
  return Pad(Slice(x, ranges), pad->operand(1), padding);
}

Value PadEmpty(Instruction& root) {
  if (root.operand(0)->shape().element_count() != 0) return {};
  return SplatLike(&root, root.operand(1));
}

Value SliceInsteadOfPad(Instruction& root) {
  if (AsPad(&root) == nullptr) return {};
  SliceRanges ranges = WholeRanges(root.operand(0)->shape());
  for (size_t d = 0; d < ranges.size(); ++d) {
    const PaddingDimension& edge = root.Get(attr::kPadding)[d];
    if (edge.low > 0 || edge.high > 0 || (edge.interior > 0 && ranges[d].limit > 1)) return {};
    ranges[d] = {-edge.low, ranges[d].limit + edge.high, 1};
  }
  return Slice(root.operand(0), ranges);
}

// What the inner pad cuts off must not come back.
Value MergePads(Instruction& root) {
  const Instruction* inner = AsPad(root.operand(0));
  if (inner == nullptr || AsPad(&root) == nullptr) return {};
  if (!SameElements(inner->operand(1), root.operand(1))) return {};
  Padding padding = inner->Get(attr::kPadding);
  for (size_t d = 0; d < padding.size(); ++d) {
    const PaddingDimension& outer = root.Get(attr::kPadding)[d];
    if (padding[d] == PaddingDimension{}) {
      padding[d] = outer;
      continue;
    }
    if (outer.interior != 0 || padding[d].low < 0 || padding[d].high < 0) return {};
    padding[d].low += outer.low;
    padding[d].high += outer.high;
  }
  return Pad(inner->operand(0), root.operand(1), padding);
}

// The one dimension that `x` pads with zeros at its edges, or kNoDimension.
int64_t ZeroPaddedDimension(Instruction* x) {
  if (AsPad(x) == nullptr || !IsZero(*x->operand(1))) return kNoDimension;
  int64_t padded = kNoDimension;
  for (int64_t d = 0; d < x->shape().rank(); ++d) {
    const PaddingDimension& edge = x->Get(attr::kPadding)[d];
    if (edge == PaddingDimension{}) continue;
    if (padded != kNoDimension || edge.low < 0 || edge.high < 0 || edge.interior != 0) {
      return kNoDimension;
    }
    padded = d;
  }
  return padded;
}

// This is what differentiation makes of a split.
Value ConcatenateInsteadOfAddingPads(Instruction& root) {
  if (!root.operand(0)->Is(kPad)) return {};
  const int64_t d = ZeroPaddedDimension(root.operand(0));
  if (d == kNoDimension || ZeroPaddedDimension(root.operand(1)) != d) return {};
  for (const int i : {0, 1}) {
    const Instruction* first = root.operand(i);
    const Instruction* second = root.operand(1 - i);
    Padding padding = first->Get(attr::kPadding);
    const PaddingDimension& next = second->Get(attr::kPadding)[d];
    if (root.shape().dimension(d) - padding[d].high != next.low) continue;
    padding[d].high = next.high;
    return Pad(Concatenate({first->operand(0), second->operand(0)}, d), first->operand(1), padding);
  }
  return {};
}

// clang-format off
constexpr Rule kSliceRules[] = {
    {"slice-whole", kExact, "slice(x) -> x, if it takes all",
     {kSlice}, kAnyOperands, kAnyType, DropWholeSlice},
    {"merge-slices", kExact, "slice(slice(x)) -> slice(x)",
     {kSlice}, {kSlice}, kAnyType, MergeSlices},
    {"slice-reshape", kExact, "slice(reshape(x)) -> reshape(slice(x)), if the cut dimensions come through",
     {kSlice}, {kReshape}, kAnyType, SliceOfReshape},
    {"slice-reverse", kExact, "slice(reverse(x)) -> reverse(slice(x))",
     {kSlice}, {kReverse}, kAnyType, SliceOfReverse},
    {"slice-concatenate", kExact, "slice(concatenate(a, b, ...)) -> a slice of the pieces that it touches",
     {kSlice}, {kConcatenate}, kAnyType, SliceOfConcatenate},
    {"slice-pad", kExact, "slice(pad(x, v)) -> pad(slice(x), v), one of the two, or broadcast(v)",
     {kSlice}, {kPad}, kAnyType, SliceOfPad},
    {"pad-empty", kExact, "pad(x, v) -> broadcast(v), for an empty x",
     {kPad}, kAnyOperands, kAnyType, PadEmpty},
    {"pad-nothing", kExact, "pad(x, v) -> x or slice(x), if it adds nothing",
     {kPad}, kAnyOperands, kAnyType, SliceInsteadOfPad},
    {"merge-pads", kExact, "pad(pad(x, v), v) -> pad(x, v)",
     {kPad}, {kPad}, kAnyType, MergePads},
    {"add-pads", kRounding, "pad(a, 0) + pad(b, 0) -> pad(concatenate(a, b), 0), if b starts where a ends",
     {kAdd}, {kPad}, kNumbers, ConcatenateInsteadOfAddingPads, kShrinks},
};
// clang-format on

}  // namespace

RuleList SliceRules() { return kSliceRules; }

}  // namespace hlo::algsimp
