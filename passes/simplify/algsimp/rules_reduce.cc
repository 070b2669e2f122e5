// Rules for reduce and reduce-window, of one array.
//
// The init value is applied exactly once, so a rule that applies it more or less often checks that
// it is an identity. A rule that changes the order of the elements needs a known reducer.

#include <algorithm>
#include <optional>

#include "passes/simplify/algsimp/match.h"
#include "passes/simplify/algsimp/rule.h"

namespace hlo::algsimp {
namespace {

std::optional<Opcode> KnownReducer(const Instruction& x) {
  if (x.operand_count() != 2 || !x.shape().is_array()) return std::nullopt;
  if (x.operand(0)->shape().element_count() == 0) return std::nullopt;
  return ReducerOf(*x.callee(), x.element_type());
}

bool StartsFromIdentity(const Instruction& x) {
  const std::optional<Opcode> reducer = KnownReducer(x);
  return reducer && IsIdentityOf(*reducer, x.operand(1));
}

// Reduces all of `x` but the dimensions `kept` and some units, chosen so as to give `sizes`.
Term ReduceToSizes(const Instruction& model, Instruction* x, IntSpan kept, IntSpan sizes,
                   Sketch& s) {
  const std::optional<Dimensions> placed = PlaceDimensions(sizes, x->shape().dimensions(), kept);
  return placed ? s.Reduce(model, x, OtherDimensions(x->shape().rank(), *placed)) : Term();
}

Term ReduceEmpty(Instruction& root, Sketch& s) {
  if (root.operand_count() != 2 || root.operand(0)->shape().element_count() != 0) return {};
  return root.shape().is_array() ? s.Fill(root.operand(1), root.shape().dimensions()) : Term();
}

Term ReduceUnits(Instruction& root, Sketch& s) {
  if (root.operand(0)->shape().element_count() != root.shape().element_count()) return {};
  return StartsFromIdentity(root) ? s.Reshape(root.operand(0), root.shape().dimensions()) : Term();
}

Term MergeReduces(Instruction& root, Sketch& s) {
  const Instruction* inner = AsSingle(root.operand(0), kReduce);
  if (inner == nullptr || !StartsFromIdentity(*inner)) return {};
  if (KnownReducer(root) != KnownReducer(*inner)) return {};
  Instruction* x = inner->operand(0);
  const Dimensions kept = Pick(KeptDimensions(*inner), KeptDimensions(root));
  return s.Reduce(root, x, OtherDimensions(x->shape().rank(), kept));
}

Term ReduceOfTranspose(Instruction& root, Sketch& s) {
  const Instruction* transpose = As(root.operand(0), kTranspose);
  if (transpose == nullptr || !KnownReducer(root)) return {};
  const IntList& permutation = transpose->Get(attr::kDimensions);
  const Term reduced =
      s.Reduce(root, transpose->operand(0), Pick(permutation, root.Get(attr::kDimensions)));
  return s.Transpose(reduced,
                     InversePermutation(SortingOrder(Pick(permutation, KeptDimensions(root)))));
}

Term ReduceOfReshape(Instruction& root, Sketch& s) {
  Instruction* x = Under(root.operand(0), kReshape);
  if (x == nullptr || !KnownReducer(root)) return {};
  const IntSpan sizes = root.shape().dimensions();
  const IntSpan reshaped = root.operand(0)->shape().dimensions();
  const Dimensions sources = TrackThroughReshape(reshaped, x->shape().dimensions());
  const Dimensions kept = Pick(sources, KeptNonUnits(root));
  if (!Contains(kept, kNoDimension)) {
    if (const Term direct = ReduceToSizes(root, x, kept, sizes, s)) return direct;
    return s.Reshape(s.Reduce(root, x, OtherDimensions(x->shape().rank(), kept)), sizes);
  }
  const IntList& dimensions = root.Get(attr::kDimensions);
  const Dimensions reduced =
      Pick(sources, Pick(dimensions, NonUnitDimensions(Pick(reshaped, dimensions))));
  return Contains(reduced, kNoDimension) ? Term() : s.Reshape(s.Reduce(root, x, reduced), sizes);
}

Term ReshapeOfReduce(Instruction& root, Sketch& s) {
  const Instruction* reduce = AsSingle(root.operand(0), kReduce);
  if (reduce == nullptr || !KnownReducer(*reduce)) return {};
  const IntSpan sizes = root.shape().dimensions();
  if (!DifferInUnitsOnly(sizes, reduce->shape().dimensions())) return {};
  return ReduceToSizes(*reduce, reduce->operand(0), KeptNonUnits(*reduce), sizes, s);
}

Term ReduceOfBroadcast(Instruction& root, Sketch& s) {
  const Instruction* broadcast = As(root.operand(0), kBroadcast);
  if (broadcast == nullptr || !StartsFromIdentity(root)) return {};
  const IntList& sources = broadcast->Get(attr::kDimensions);
  Dimensions reduced;
  int64_t repeats = 1;
  for (const int64_t d : root.Get(attr::kDimensions)) {
    if (Contains(sources, d)) {
      reduced.push_back(PositionOf(sources, d));
    } else {
      repeats *= broadcast->shape().dimension(d);
    }
  }
  Term x = broadcast->operand(0);
  if (!reduced.empty()) x = s.Reduce(root, x, reduced);
  const Opcode reducer = root.callee()->root()->opcode();
  if (repeats > 1 && (reducer == kMultiply || reducer == kXor)) return {};
  if (repeats > 1 && reducer == kAdd) {
    const Literal count = Literal::IntScalar(root.element_type(), repeats);
    if (!IsIn(root.element_type(), kReals) || count.GetInt(0) != repeats) return {};
    x = s.Binary(kMultiply, x, s.Splat(count, x.dimensions()));
  }
  const Dimensions kept = KeptDimensions(root);
  Dimensions places;
  for (const int64_t d : sources) {
    if (Contains(kept, d)) places.push_back(PositionOf(kept, d));
  }
  return s.Broadcast(x, root.shape().dimensions(), places);
}

Term RegroupExactly(Instruction& root, Sketch& s) {
  const std::optional<Opcode> reducer = KnownReducer(root);
  if (!reducer || !IsAssociative(*reducer, root.element_type())) return {};
  for (const auto rule :
       {ReduceUnits, MergeReduces, ReduceOfTranspose, ReduceOfReshape, ReduceOfBroadcast}) {
    if (const Term result = rule(root, s)) return result;
  }
  return {};
}

Term SumOfNegated(Instruction& root, Sketch& s) {
  const Instruction* negate = AsSingle(root.operand(0), kNegate);
  if (negate == nullptr || KnownReducer(root) != kAdd || !IsZero(root.operand(1))) return {};
  return s.Unary(kNegate, s.Like(root, {negate->operand(0), root.operand(1)}));
}

bool HasNoGaps(const WindowDimension& window) {
  return window.base_dilation == 1 && window.window_dilation == 1;
}

Term ReduceInsteadOfWindow(Instruction& root, Sketch& s) {
  if (!KnownReducer(root)) return {};
  Instruction* x = root.operand(0);
  Dimensions reduced;
  for (int64_t d = 0; d < x->shape().rank(); ++d) {
    const WindowDimension& window = root.Get(attr::kWindow)[d];
    if (!HasNoGaps(window) || window.pad_low != 0 || window.pad_high != 0) return {};
    if (window.size == 1 && window.stride == 1) continue;
    if (window.size != x->shape().dimension(d)) return {};
    reduced.push_back(d);
  }
  if (reduced.empty() && StartsFromIdentity(root)) return x;
  // A reduce sums floats in double precision, which a 16-bit window is far from.
  if (IsIn(root.element_type(), kHalfFloats)) return {};
  return s.Reshape(s.Reduce(root, x, reduced), root.shape().dimensions());
}

Term WindowOfPad(Instruction& root, Sketch& s) {
  const Instruction* pad = AsPad(root.operand(0));
  if (pad == nullptr || !StartsFromIdentity(root)) return {};
  if (!SameElements(pad->operand(1), root.operand(1))) return {};
  Window window = root.Get(attr::kWindow);
  for (size_t d = 0; d < window.size(); ++d) {
    if (!AbsorbPadding(pad->Get(attr::kPadding)[d], window[d])) return {};
  }
  return s.Add({kReduceWindow, root.shape().Plain(), Terms{pad->operand(0), root.operand(1)},
                Attributes().With(attr::kWindow, window), root.callee()});
}

// clang-format off
constexpr Rule kReduceRules[] = {
    {"reduce-empty", kExact, "reduce(x, init) -> broadcast(init), for an empty x; likewise reduce-window",
     {kReduce, kReduceWindow}, kAnyType, ReduceEmpty},
    {"reshape-reduce", kExact, "reshape(reduce(x)) -> reduce(x), if only dimensions of size 1 change",
     {kReshape}, kPreds | kNumbers, ReshapeOfReduce},
    {"reduce-any-order", kExact, "the next five rules, for integers and for a maximum or minimum",
     {kReduce}, kPreds | kReals, RegroupExactly},
    {"reduce-units", kRounding, "reduce(x) -> reshape(x), over dimensions of size 1",
     {kReduce}, kPreds | kNumbers, ReduceUnits},
    {"merge-reduces", kRounding, "reduce(reduce(x)) -> reduce(x)",
     {kReduce}, kBits | kFullFloats | kComplexes, MergeReduces},
    {"reduce-transpose", kRounding, "reduce(transpose(x)) -> transpose(reduce(x))",
     {kReduce}, kPreds | kNumbers, ReduceOfTranspose},
    {"reduce-reshape", kRounding, "reduce(reshape(x)) -> reshape(reduce(x)), if the kept or the reduced dimensions come through",
     {kReduce}, kPreds | kNumbers, ReduceOfReshape},
    {"reduce-broadcast", kRounding, "reduce(broadcast(x)) -> broadcast(reduce(x)), times the repeats in a sum",
     {kReduce}, kPreds | kNumbers, ReduceOfBroadcast},
    {"sum-negated", kRounding, "sum(-x) -> -sum(x)",
     {kReduce}, kNumbers, SumOfNegated},
    {"window-whole", kRounding, "reduce-window(x) -> reshape(reduce(x)), if each window dimension is 1 or whole",
     {kReduceWindow}, kPreds | kNumbers, ReduceInsteadOfWindow},
    {"window-pad", kRounding, "reduce-window(pad(x, init), init) -> reduce-window(x, init), if nothing is cropped",
     {kReduceWindow}, kPreds | kNumbers, WindowOfPad},
};
// clang-format on

}  // namespace

RuleList ReduceRules() { return kReduceRules; }

}  // namespace hlo::algsimp
