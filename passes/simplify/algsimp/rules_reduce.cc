// Rules for reduce and reduce-window, of one array.
//
// The init value is applied exactly once, so a rule that applies it more or less often checks that
// it is an identity. A rule that changes the order of the elements needs a known reducer.

#include <optional>

#include "passes/simplify/algsimp/rule.h"
#include "passes/simplify/dimensions.h"

namespace hlo::algsimp {
namespace {

std::optional<Opcode> KnownReducer(const Instruction& x) {
  if (x.operand_count() != 2 || !x.shape().is_array()) return std::nullopt;
  if (x.operand(0)->shape().element_count() == 0) return std::nullopt;
  return ReducerOf(x);
}

bool StartsFromIdentity(const Instruction& x) {
  const std::optional<Opcode> reducer = KnownReducer(x);
  return reducer && IsIdentityOf(*reducer, *x.operand(1));
}

// With the init value and the reducer of `model`.
Value ReduceLike(const Instruction& model, const Value& x, IntSpan dimensions) {
  return Reduce(x, model.operand(1), Pick(dimensions, SortingOrder(dimensions)), model.callee());
}

// Reduces all of `x` but the dimensions `kept` and some units, chosen so as to give `sizes`.
Value ReduceToSizes(const Instruction& model, Instruction* x, IntSpan kept, IntSpan sizes) {
  const std::optional<Dimensions> placed = PlaceDimensions(sizes, x->shape().dimensions(), kept);
  return placed ? ReduceLike(model, x, OtherDimensions(x->shape().rank(), *placed)) : Value();
}

Value ReduceEmpty(Instruction& root) {
  if (root.operand_count() != 2 || root.operand(0)->shape().element_count() != 0) return {};
  return root.shape().is_array() ? SplatLike(&root, root.operand(1)) : Value();
}

Value ReduceUnits(Instruction& root) {
  if (root.operand(0)->shape().element_count() != root.shape().element_count()) return {};
  return StartsFromIdentity(root) ? Reshape(root.operand(0), root.shape().dimensions()) : Value();
}

Value MergeReduces(Instruction& root) {
  const Instruction* inner = As(root.operand(0), kReduce);
  if (inner == nullptr || !IsSingleUse(*inner) || !StartsFromIdentity(*inner)) return {};
  if (KnownReducer(root) != KnownReducer(*inner)) return {};
  Instruction* x = inner->operand(0);
  const Dimensions kept = Pick(KeptDimensions(*inner), KeptDimensions(root));
  return ReduceLike(root, x, OtherDimensions(x->shape().rank(), kept));
}

Value ReduceOfTranspose(Instruction& root) {
  const Instruction* transpose = As(root.operand(0), kTranspose);
  if (transpose == nullptr || !KnownReducer(root)) return {};
  const IntList& permutation = transpose->Get(attr::kDimensions);
  const Value reduced =
      ReduceLike(root, transpose->operand(0), Pick(permutation, root.Get(attr::kDimensions)));
  return Transpose(reduced,
                   InversePermutation(SortingOrder(Pick(permutation, KeptDimensions(root)))));
}

Value ReduceOfReshape(Instruction& root) {
  if (As(root.operand(0), kReshape) == nullptr || !KnownReducer(root)) return {};
  Instruction* x = root.operand(0)->operand(0);
  const IntSpan sizes = root.shape().dimensions();
  const IntSpan reshaped = root.operand(0)->shape().dimensions();
  const Dimensions sources = TrackThroughReshape(reshaped, x->shape().dimensions());
  const Dimensions kept = Pick(sources, KeptNonUnits(root));
  if (!Contains(kept, kNoDimension)) {
    if (Value direct = ReduceToSizes(root, x, kept, sizes); !direct.is_null()) return direct;
    return Reshape(ReduceLike(root, x, OtherDimensions(x->shape().rank(), kept)), sizes);
  }
  const IntList& dimensions = root.Get(attr::kDimensions);
  const Dimensions reduced =
      Pick(sources, Pick(dimensions, NonUnitDimensions(Pick(reshaped, dimensions))));
  return Contains(reduced, kNoDimension) ? Value() : Reshape(ReduceLike(root, x, reduced), sizes);
}

Value ReshapeOfReduce(Instruction& root) {
  const Instruction* reduce = As(root.operand(0), kReduce);
  if (reduce == nullptr || !IsSingleUse(*reduce) || !KnownReducer(*reduce)) return {};
  const IntSpan sizes = root.shape().dimensions();
  if (!DifferInUnitsOnly(sizes, reduce->shape().dimensions())) return {};
  return ReduceToSizes(*reduce, reduce->operand(0), KeptNonUnits(*reduce), sizes);
}

Value ReduceOfBroadcast(Instruction& root) {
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
  Value x = broadcast->operand(0);
  if (!reduced.empty()) x = ReduceLike(root, x, reduced);
  const Opcode reducer = root.callee()->root()->opcode();
  if (repeats > 1 && (reducer == kMultiply || reducer == kXor)) return {};
  if (repeats > 1 && reducer == kAdd) {
    const Literal count = Literal::IntScalar(root.element_type(), repeats);
    if (!IsIn(root.element_type(), kReals) || count.GetInt(0) != repeats) return {};
    x = x * Constant(count);
  }
  const Dimensions kept = KeptDimensions(root);
  Dimensions places;
  for (const int64_t d : sources) {
    if (Contains(kept, d)) places.push_back(PositionOf(kept, d));
  }
  return Broadcast(x, root.shape().dimensions(), places);
}

Value RegroupExactly(Instruction& root) {
  const bool is_float_sum = IsFloat(root.element_type()) && root.callee()->root()->Is(kAdd);
  if (is_float_sum || !KnownReducer(root) || !ReducesInAnyOrder(root)) return {};
  for (const auto rule :
       {ReduceUnits, MergeReduces, ReduceOfTranspose, ReduceOfReshape, ReduceOfBroadcast}) {
    if (Value result = rule(root); !result.is_null()) return result;
  }
  return {};
}

Value SumOfNegated(Instruction& root) {
  Capture x;
  if (!Is(root, m::Reduce(m::OneUse(m::Negate(x)), Zero())) || KnownReducer(root) != kAdd)
    return {};
  return -WithOperand(root, 0, x);
}

bool HasNoGaps(const WindowDimension& window) {
  return window.base_dilation == 1 && window.window_dilation == 1;
}

Value ReduceInsteadOfWindow(Instruction& root) {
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
  return Reshape(ReduceLike(root, x, reduced), root.shape().dimensions());
}

Value WindowOfPad(Instruction& root) {
  const Instruction* pad = AsPad(root.operand(0));
  if (pad == nullptr || !StartsFromIdentity(root)) return {};
  if (!SameElements(pad->operand(1), root.operand(1))) return {};
  Window window = root.Get(attr::kWindow);
  for (size_t d = 0; d < window.size(); ++d) {
    if (!AbsorbPadding(pad->Get(attr::kPadding)[d], window[d])) return {};
  }
  return ReduceWindow(pad->operand(0), root.operand(1), window, root.callee());
}

// clang-format off
constexpr Rule kReduceRules[] = {
    {"reduce-empty", kExact, "reduce(x, init) -> broadcast(init), for an empty x; likewise reduce-window",
     {kReduce, kReduceWindow}, kAnyOperands, kAnyType, ReduceEmpty},
    {"reshape-reduce", kExact, "reshape(reduce(x)) -> reduce(x), if only dimensions of size 1 change",
     {kReshape}, {kReduce}, kPreds | kNumbers, ReshapeOfReduce},
    {"reduce-any-order", kExact, "the next five rules, for integers and for a maximum or minimum",
     {kReduce}, kAnyOperands, kPreds | kReals, RegroupExactly},
    {"reduce-units", kRounding, "reduce(x) -> reshape(x), over dimensions of size 1",
     {kReduce}, kAnyOperands, kPreds | kNumbers, ReduceUnits},
    {"merge-reduces", kRounding, "reduce(reduce(x)) -> reduce(x)",
     {kReduce}, {kReduce}, kBits | kFullFloats | kComplexes, MergeReduces},
    {"reduce-transpose", kRounding, "reduce(transpose(x)) -> transpose(reduce(x))",
     {kReduce}, {kTranspose}, kPreds | kNumbers, ReduceOfTranspose},
    {"reduce-reshape", kRounding, "reduce(reshape(x)) -> reshape(reduce(x)), if the kept or the reduced dimensions come through",
     {kReduce}, {kReshape}, kPreds | kNumbers, ReduceOfReshape},
    {"reduce-broadcast", kRounding, "reduce(broadcast(x)) -> broadcast(reduce(x)), times the repeats in a sum",
     {kReduce}, {kBroadcast, kConstant}, kPreds | kNumbers, ReduceOfBroadcast},
    {"sum-negated", kRounding, "sum(-x) -> -sum(x)",
     {kReduce}, {kNegate}, kNumbers, SumOfNegated},
    {"window-whole", kRounding, "reduce-window(x) -> reshape(reduce(x)), if each window dimension is 1 or whole",
     {kReduceWindow}, kAnyOperands, kPreds | kNumbers, ReduceInsteadOfWindow},
    {"window-pad", kRounding, "reduce-window(pad(x, init), init) -> reduce-window(x, init), if nothing is cropped",
     {kReduceWindow}, {kPad}, kPreds | kNumbers, WindowOfPad},
};
// clang-format on

}  // namespace

RuleList ReduceRules() { return kReduceRules; }

}  // namespace hlo::algsimp
