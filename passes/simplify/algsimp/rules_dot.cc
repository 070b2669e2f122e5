// Rules for dot and convolution. None of them changes the order in which products are summed.

#include <algorithm>
#include <utility>

#include "lib/analysis/dot_sides.h"
#include "passes/simplify/algsimp/rule.h"
#include "passes/simplify/dimensions.h"

namespace hlo::algsimp {
namespace {

// `model` on other sides. A matrix product stays one, or this would undo dot_decomposer.
Value DotLike(const Instruction& model, Attributes attributes, const DotSides& sides) {
  if (!IsMatrixProduct(sides) && IsMatrixProduct(SidesOf(model))) return {};
  Dimensions sizes = Pick(sides[0].x->shape().dimensions(), sides[0].batch);
  for (const DotSide& side : sides)
    sizes = Concatenated(sizes, Pick(side.x->shape().dimensions(), side.Free()));
  return Apply(kDot, {sides[0].x, sides[1].x}, WithSides(attributes, sides),
               Shape::Array(model.element_type(), sizes));
}

Value ContractEmpty(Instruction& root) {
  // A sparse operand is a tuple, which counts no elements of its own.
  const auto is_empty = [](const Instruction* x) {
    return x->shape().is_array() && x->shape().element_count() == 0;
  };
  return std::ranges::any_of(root.operands(), is_empty) ? ZerosLike(&root) : Value();
}

// Backends sum the products of a matrix and a vector in an order that follows the matrix's memory.
bool RoundsByLayout(const Instruction& dot) {
  const auto is_vector = [](const DotSide& side) {
    return Product(Pick(side.x->shape().dimensions(), side.Free())) == 1;
  };
  return IsFloat(ComponentType(dot.element_type())) && std::ranges::any_of(SidesOf(dot), is_vector);
}

Value DotOfTranspose(Instruction& root) {
  for (const int i : {0, 1}) {
    const Instruction* transpose = As(root.operand(i), kTranspose);
    if (transpose == nullptr || RoundsByLayout(root)) continue;
    DotSides sides = SidesOf(root);
    const IntList& permutation = transpose->Get(attr::kDimensions);
    if (!Ascends(Pick(permutation, sides[i].Free()))) continue;
    sides[i] = sides[i].On(transpose->operand(0), permutation);
    if (Value dot = DotLike(root, root.attributes(), sides); !dot.is_null()) return dot;
  }
  return {};
}

Value DotOfReshape(Instruction& root) {
  for (const int i : {0, 1}) {
    if (As(root.operand(i), kReshape) == nullptr || !IsSingleUse(*root.operand(i))) continue;
    Instruction* x = root.operand(i)->operand(0);
    DotSides sides = SidesOf(root);
    sides[i] = sides[i].On(
        x, TrackThroughReshape(root.operand(i)->shape().dimensions(), x->shape().dimensions()));
    if (Contains(sides[i].batch, kNoDimension) || Contains(sides[i].contracting, kNoDimension)) {
      continue;
    }
    const Value dot = DotLike(root, root.attributes(), sides);
    if (!dot.is_null()) return Reshape(dot, root.shape().dimensions());
  }
  return {};
}

Attributes WithSwappedPrecisions(Attributes attributes) {
  PrecisionList precisions = attributes.Get(attr::kOperandPrecision);
  if (precisions.empty()) return attributes;
  precisions.resize(2);
  std::swap(precisions[0], precisions[1]);
  return attributes.With(attr::kOperandPrecision, precisions);
}

Value TransposeOfDot(Instruction& root) {
  const Instruction* dot = As(root.operand(0), kDot);
  if (dot == nullptr || !IsSingleUse(*dot)) return {};
  DotSides sides = SidesOf(*dot);
  const IntSpan permutation = root.Get(attr::kDimensions);
  const int64_t batch_rank = std::ssize(sides[0].batch);
  const IntSpan batch_order = permutation.subspan(0, batch_rank);
  if (std::any_of(batch_order.begin(), batch_order.end(),
                  [batch_rank](int64_t d) { return d >= batch_rank; })) {
    return {};
  }
  for (DotSide& side : sides) side.batch = Pick(side.batch, batch_order);
  const IntSpan free_order = permutation.subspan(batch_rank);
  if (Ascends(free_order)) return DotLike(*dot, dot->attributes(), sides);
  Dimensions swapped = OtherDimensions(root.shape().rank(), batch_order);
  std::rotate(swapped.begin(), swapped.begin() + sides[0].Free().size(), swapped.end());
  if (free_order != IntSpan(swapped)) return {};
  std::swap(sides[0], sides[1]);
  return DotLike(*dot, WithSwappedPrecisions(dot->attributes()), sides);
}

Value MultiplyInsteadOfDot(Instruction& root) {
  const int64_t count = root.shape().element_count();
  for (const Instruction* x : root.operands()) {
    if (x->shape().element_count() != count || x->element_type() != root.element_type()) return {};
  }
  if (root.Has(attr::kDotAlgorithm)) return {};
  Values factors;
  for (const DotSide& side : SidesOf(root)) {
    if (Product(Pick(side.x->shape().dimensions(), side.batch)) != count) return {};
    const Dimensions order =
        Concatenated(side.batch, OtherDimensions(side.x->shape().rank(), side.batch));
    factors.push_back(Reshape(Transpose(side.x, order), root.shape().dimensions()));
  }
  return factors[0] * factors[1];
}

// The window skips its padding, so an infinite weight no longer meets a zero.
Value ConvolutionOfPad(Instruction& root) {
  if (root.operand_count() != 2) return {};  // Positions of non-zeros would have to be padded too.
  const Instruction* pad = AsPad(root.operand(0));
  if (pad == nullptr || !IsZero(*pad->operand(1))) return {};
  const Padding& padding = pad->Get(attr::kPadding);
  const ConvolutionDimensions& labels = root.Get(attr::kDimLabels);
  if (padding[labels.input_batch] != PaddingDimension{} ||
      padding[labels.input_feature] != PaddingDimension{}) {
    return {};
  }
  Window window = root.Get(attr::kWindow);
  for (size_t d = 0; d < window.size(); ++d) {
    if (!AbsorbPadding(padding[labels.input_spatial[d]], window[d])) return {};
  }
  return Apply(kConvolution, {pad->operand(0), root.operand(1)},
               root.attributes().With(attr::kWindow, window), root.shape().Plain());
}

// Rewrites each position in the roles of one of a convolution's arrays.
void Renumber(IntSpan positions, int64_t& first, int64_t& second, IntList& spatial) {
  first = positions[first];
  second = positions[second];
  for (int64_t& d : spatial) d = positions[d];
}

// Sparsity names dimensions too.
bool HasOnlyLabels(const Instruction& convolution) {
  return !convolution.Has(attr::kSparsityConfig) && convolution.operand_count() == 2;
}

Value ConvolutionOfTranspose(Instruction& root) {
  for (const int i : {0, 1}) {
    const Instruction* transpose = As(root.operand(i), kTranspose);
    if (transpose == nullptr || !HasOnlyLabels(root)) continue;
    const IntList& sources = transpose->Get(attr::kDimensions);
    ConvolutionDimensions labels = root.Get(attr::kDimLabels);
    if (i == 0) {
      Renumber(sources, labels.input_batch, labels.input_feature, labels.input_spatial);
    } else {
      Renumber(sources, labels.kernel_input_feature, labels.kernel_output_feature,
               labels.kernel_spatial);
    }
    Values operands = OperandsOf(root);
    operands[i] = transpose->operand(0);
    return Apply(kConvolution, operands, root.attributes().With(attr::kDimLabels, labels),
                 root.shape().Plain());
  }
  return {};
}

Value TransposeOfConvolution(Instruction& root) {
  const Instruction* convolution = As(root.operand(0), kConvolution);
  if (convolution == nullptr || !IsSingleUse(*convolution) || !HasOnlyLabels(*convolution))
    return {};
  ConvolutionDimensions labels = convolution->Get(attr::kDimLabels);
  Renumber(InversePermutation(root.Get(attr::kDimensions)), labels.output_batch,
           labels.output_feature, labels.output_spatial);
  return Apply(kConvolution, OperandsOf(*convolution),
               convolution->attributes().With(attr::kDimLabels, labels), root.shape().Plain());
}

// clang-format off
constexpr Rule kDotRules[] = {
    {"contract-empty", kExact, "dot(a, b) -> 0, if an operand is empty; likewise convolution",
     {kDot, kConvolution}, kAnyOperands, kPreds | kNumbers, ContractEmpty},
    {"dot-transpose", kExact, "dot(transpose(a), b) -> dot(a, b), if the free dimensions keep their order",
     {kDot}, {kTranspose}, kAnyType, DotOfTranspose},
    {"dot-reshape", kExact, "dot(reshape(a), b) -> reshape(dot(a, b)), if only free dimensions change",
     {kDot}, {kReshape}, kAnyType, DotOfReshape},
    {"transpose-dot", kExact, "transpose(dot(a, b)) -> dot(b, a), in any order of the batch dimensions",
     {kTranspose}, {kDot}, kPreds | kReals, TransposeOfDot},
    {"dot-elementwise", kRounding, "dot(a, b) -> a * b, if it only has batch dimensions",
     {kDot}, kAnyOperands, kReals, MultiplyInsteadOfDot},
    {"convolution-transpose", kExact, "convolution(transpose(x), k) -> convolution(x, k), with other labels; likewise for k",
     {kConvolution}, {kTranspose}, kAnyType, ConvolutionOfTranspose},
    {"transpose-convolution", kExact, "transpose(convolution(x, k)) -> convolution(x, k), with other labels",
     {kTranspose}, {kConvolution}, kAnyType, TransposeOfConvolution},
    {"convolution-pad", kUnsafe, "convolution(pad(x, 0), k) -> convolution(x, k), with the padding in the window",
     {kConvolution}, {kPad}, kNumbers, ConvolutionOfPad},
};
// clang-format on

}  // namespace

RuleList DotRules() { return kDotRules; }

}  // namespace hlo::algsimp
