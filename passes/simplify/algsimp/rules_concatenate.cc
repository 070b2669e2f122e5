// Rules for concatenate.

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "passes/simplify/algsimp/rule.h"

namespace hlo::algsimp {
namespace {

int64_t JoinedDimension(const Instruction& concatenate) {
  return concatenate.Get(attr::kDimensions)[0];
}

bool IsEmptyArray(const Instruction* x) { return x->shape().element_count() == 0; }

Value DropEmptyPieces(Instruction& root) {
  const InstructionSpan operands = root.operands();
  if (operands.size() > 1 && std::none_of(operands.begin(), operands.end(), IsEmptyArray))
    return {};
  Values pieces;
  for (Instruction* piece : operands) {
    if (!IsEmptyArray(piece)) pieces.emplace_back(piece);
  }
  return Concatenate(pieces, JoinedDimension(root));
}

bool SplicesInto(const Instruction& inner, const Instruction& outer) {
  return inner.Is(kConcatenate) && outer.Is(kConcatenate) && IsSingleUse(inner) &&
         inner.attributes() == outer.attributes();
}

// A whole tree is spliced at once, from its top, so that a long chain takes linear time.
Value SpliceNested(Instruction& root) {
  if (root.user_count() == 1 && SplicesInto(root, *root.users()[0])) return {};
  const auto splices = [&root](const Instruction* piece) { return SplicesInto(*piece, root); };
  if (std::none_of(root.operands().begin(), root.operands().end(), splices)) return {};
  std::vector<Instruction*> pending(root.operands().rbegin(), root.operands().rend());
  absl::flat_hash_map<const Instruction*, int> times_spliced;
  Values pieces;
  while (!pending.empty()) {
    Instruction* piece = pending.back();
    pending.pop_back();
    if (!splices(piece) || !IsPlain(*piece)) {
      pieces.emplace_back(piece);
      continue;
    }
    // One user may name a piece twice, and a chain of those doubles at each level.
    if (++times_spliced[piece] > 1) return {};
    pending.insert(pending.end(), piece->operands().rbegin(), piece->operands().rend());
  }
  return times_spliced.empty() ? Value() : Concatenate(pieces, JoinedDimension(root));
}

// Whether `second` is the slice that goes on where `first` ends in dimension `d`.
bool Continues(Instruction* first, Instruction* second, int64_t d) {
  if (As(first, kSlice) == nullptr || As(second, kSlice) == nullptr) return false;
  if (first->operand(0) != second->operand(0)) return false;
  const SliceRanges& a = first->Get(attr::kSlice);
  const SliceRanges& b = second->Get(attr::kSlice);
  for (int64_t other = 0; other < std::ssize(a); ++other) {
    if (other != d && a[other] != b[other]) return false;
  }
  return a[d].stride == 1 && b[d].stride == 1 && a[d].limit == b[d].start;
}

Value MergeAdjacentSlices(Instruction& root) {
  const int64_t d = JoinedDimension(root);
  const InstructionSpan operands = root.operands();
  const auto continues = [d](Instruction* a, Instruction* b) { return Continues(a, b, d); };
  if (std::adjacent_find(operands.begin(), operands.end(), continues) == operands.end()) return {};
  Values pieces;
  for (size_t first = 0, last = 0; first < operands.size(); first = ++last) {
    while (last + 1 < operands.size() && continues(operands[last], operands[last + 1])) ++last;
    if (last == first) {
      pieces.emplace_back(operands[first]);
      continue;
    }
    SliceRanges ranges = operands[first]->Get(attr::kSlice);
    ranges[d].limit = operands[last]->Get(attr::kSlice)[d].limit;
    pieces.push_back(Slice(operands[first]->operand(0), ranges));
  }
  return Concatenate(pieces, d);
}

// The scalar instruction or the splat that a uniform `x` repeats, for SameElements.
Instruction* RepeatedValue(Instruction* x) { return IsSplat(*x) ? x : x->operand(0); }

bool SameUniform(Instruction* a, Instruction* b) {
  return IsUniform(*a) && IsUniform(*b) && SameElements(RepeatedValue(a), RepeatedValue(b));
}

Value PadInsteadOfConcatenate(Instruction& root) {
  const int64_t d = JoinedDimension(root);
  InstructionSpan pieces = root.operands();
  Instruction* fill = IsUniform(*pieces.front()) ? pieces.front() : pieces.back();
  if (!IsUniform(*fill)) return {};
  Padding padding(root.shape().rank());
  for (; !pieces.empty() && SameUniform(pieces.front(), fill); pieces.remove_prefix(1)) {
    padding[d].low += pieces.front()->shape().dimension(d);
  }
  if (pieces.empty()) return SplatLike(&root, ScalarOf(fill));
  for (; SameUniform(pieces.back(), fill); pieces.remove_suffix(1)) {
    padding[d].high += pieces.back()->shape().dimension(d);
  }
  if (pieces.size() != 1 || IsEmptyArray(pieces[0])) return {};
  return Pad(pieces[0], ScalarOf(fill), padding);
}

Value BroadcastInsteadOfConcatenate(Instruction& root) {
  Instruction* x = root.operand(0);
  if (x->shape().dimension(JoinedDimension(root)) != 1) return {};
  if (std::count(root.operands().begin(), root.operands().end(), x) != root.operand_count()) {
    return {};
  }
  return Spread(x, root.shape().dimensions(), NonUnitDimensions(x->shape().dimensions()));
}

// The dimension of `x` along which pieces like it are joined, if `piece` is a reshape of it.
int64_t JoinedDimensionBefore(Instruction* piece, int64_t d) {
  if (As(piece, kReshape) == nullptr) return kNoDimension;
  return TrackThroughReshape(piece->shape().dimensions(),
                             piece->operand(0)->shape().dimensions())[d];
}

Value ConcatenateBeforeReshape(Instruction& root) {
  const int64_t d = JoinedDimension(root);
  const int64_t before = JoinedDimensionBefore(root.operand(0), d);
  if (before == kNoDimension) return {};
  const Shape model = root.operand(0)->operand(0)->shape();
  Values pieces;
  for (Instruction* piece : root.operands()) {
    if (JoinedDimensionBefore(piece, d) != before) return {};
    const Shape shape = piece->operand(0)->shape();
    const Dimensions others = OtherDimensions(model.rank(), {before});
    if (shape.rank() != model.rank() ||
        Pick(shape.dimensions(), others) != Pick(model.dimensions(), others)) {
      return {};
    }
    pieces.emplace_back(piece->operand(0));
  }
  return Reshape(Concatenate(pieces, before), root.shape().dimensions());
}

// clang-format off
constexpr Rule kConcatenateRules[] = {
    {"concatenate-empty", kExact, "concatenate(a, empty, b) -> concatenate(a, b); concatenate(a) -> a",
     {kConcatenate}, kAnyOperands, kAnyType, DropEmptyPieces},
    {"concatenate-nested", kExact, "concatenate(concatenate(a, b), c) -> concatenate(a, b, c)",
     {kConcatenate}, {kConcatenate}, kAnyType, SpliceNested},
    {"concatenate-slices", kExact, "concatenate(x[a:b], x[b:c]) -> x[a:c]",
     {kConcatenate}, {kSlice}, kAnyType, MergeAdjacentSlices},
    {"concatenate-uniform", kExact, "concatenate(x, broadcast(s)) -> pad(x), on either side",
     {kConcatenate}, {kBroadcast, kConstant}, kAnyType, PadInsteadOfConcatenate},
    {"concatenate-repeated", kExact, "concatenate(x, x, ...) -> broadcast(x), along a dimension of size 1",
     {kConcatenate}, kAnyOperands, kAnyType, BroadcastInsteadOfConcatenate},
    {"concatenate-reshapes", kExact, "concatenate(reshape(a), reshape(b)) -> reshape(concatenate(a, b))",
     {kConcatenate}, {kReshape}, kAnyType, ConcatenateBeforeReshape, kShrinks},
};
// clang-format on

}  // namespace

RuleList ConcatenateRules() { return kConcatenateRules; }

}  // namespace hlo::algsimp
