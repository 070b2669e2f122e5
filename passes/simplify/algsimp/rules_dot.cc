// Rules for dot and convolution. None of them changes the order in which products are summed.

#include <algorithm>
#include <utility>

#include "lib/analysis/dot_sides.h"
#include "passes/simplify/algsimp/match.h"
#include "passes/simplify/algsimp/rule.h"

namespace hlo::algsimp {
namespace {

// `model` on other sides. A matrix product stays one, or this would undo dot_decomposer.
Term SketchDot(const Instruction& model, Attributes attributes, const DotSides& sides, Sketch& s) {
  if (!IsMatrixProduct(sides) && IsMatrixProduct(SidesOf(model))) return {};
  Dimensions sizes = Pick(sides[0].x->shape().dimensions(), sides[0].batch);
  for (const DotSide& side : sides) {
    for (const int64_t d : side.Free()) sizes.push_back(side.x->shape().dimension(d));
  }
  return s.Add({kDot, Shape::Array(model.element_type(), sizes), Terms{sides[0].x, sides[1].x},
                WithSides(attributes, sides)});
}

Term ContractEmpty(Instruction& root, Sketch& s) {
  // A sparse operand is a tuple, which counts no elements of its own.
  const auto is_empty = [](const Instruction* x) {
    return x->shape().is_array() && x->shape().element_count() == 0;
  };
  return std::ranges::any_of(root.operands(), is_empty) ? s.SplatLike(&root, 0) : Term();
}

Term DotOfTranspose(Instruction& root, Sketch& s) {
  for (const int i : {0, 1}) {
    const Instruction* transpose = As(root.operand(i), kTranspose);
    if (transpose == nullptr) continue;
    DotSides sides = SidesOf(root);
    const IntList& permutation = transpose->Get(attr::kDimensions);
    if (!Ascends(Pick(permutation, sides[i].Free()))) continue;
    sides[i] = sides[i].On(transpose->operand(0), permutation);
    if (const Term dot = SketchDot(root, root.attributes(), sides, s)) return dot;
  }
  return {};
}

Term DotOfReshape(Instruction& root, Sketch& s) {
  for (const int i : {0, 1}) {
    Instruction* x = Under(root.operand(i), kReshape);
    if (x == nullptr || !IsSingleUse(*root.operand(i))) continue;
    DotSides sides = SidesOf(root);
    sides[i] = sides[i].On(
        x, TrackThroughReshape(root.operand(i)->shape().dimensions(), x->shape().dimensions()));
    if (Contains(sides[i].batch, kNoDimension) || Contains(sides[i].contracting, kNoDimension)) {
      continue;
    }
    const Term dot = SketchDot(root, root.attributes(), sides, s);
    if (dot) return s.Reshape(dot, root.shape().dimensions());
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

Term TransposeOfDot(Instruction& root, Sketch& s) {
  const Instruction* dot = AsSingle(root.operand(0), kDot);
  if (dot == nullptr) return {};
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
  if (Ascends(free_order)) return SketchDot(*dot, dot->attributes(), sides, s);
  Dimensions swapped = OtherDimensions(root.shape().rank(), batch_order);
  std::rotate(swapped.begin(), swapped.begin() + sides[0].Free().size(), swapped.end());
  if (free_order != IntSpan(swapped)) return {};
  std::swap(sides[0], sides[1]);
  return SketchDot(*dot, WithSwappedPrecisions(dot->attributes()), sides, s);
}

Term MultiplyInsteadOfDot(Instruction& root, Sketch& s) {
  const int64_t count = root.shape().element_count();
  for (const Instruction* x : root.operands()) {
    if (x->shape().element_count() != count || x->element_type() != root.element_type()) return {};
  }
  if (root.Has(attr::kDotAlgorithm)) return {};
  Terms factors;
  for (const DotSide& side : SidesOf(root)) {
    if (Shape::Array(root.element_type(), Pick(side.x->shape().dimensions(), side.batch))
            .element_count() != count) {
      return {};
    }
    Dimensions order = side.batch;
    for (const int64_t d : OtherDimensions(side.x->shape().rank(), side.batch)) order.push_back(d);
    factors.push_back(s.Reshape(s.Transpose(side.x, order), root.shape().dimensions()));
  }
  return s.Binary(kMultiply, factors[0], factors[1]);
}

// The window skips its padding, so an infinite weight no longer meets a zero.
Term ConvolutionOfPad(Instruction& root, Sketch& s) {
  if (root.operand_count() != 2) return {};  // Positions of non-zeros would have to be padded too.
  const Instruction* pad = AsPad(root.operand(0));
  if (pad == nullptr || !IsZero(pad->operand(1))) return {};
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
  return s.Add({kConvolution, root.shape().Plain(), Terms{pad->operand(0), root.operand(1)},
                root.attributes().With(attr::kWindow, window)});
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

Term ConvolutionOfTranspose(Instruction& root, Sketch& s) {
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
    Terms operands(root.operands().begin(), root.operands().end());
    operands[i] = transpose->operand(0);
    return s.Add({kConvolution, root.shape().Plain(), operands,
                  root.attributes().With(attr::kDimLabels, labels)});
  }
  return {};
}

Term TransposeOfConvolution(Instruction& root, Sketch& s) {
  const Instruction* convolution = AsSingle(root.operand(0), kConvolution);
  if (convolution == nullptr || !HasOnlyLabels(*convolution)) return {};
  ConvolutionDimensions labels = convolution->Get(attr::kDimLabels);
  Renumber(InversePermutation(root.Get(attr::kDimensions)), labels.output_batch,
           labels.output_feature, labels.output_spatial);
  return s.Add({kConvolution, root.shape().Plain(),
                Terms{convolution->operand(0), convolution->operand(1)},
                convolution->attributes().With(attr::kDimLabels, labels)});
}

// clang-format off
constexpr Rule kDotRules[] = {
    {"contract-empty", kExact, "dot(a, b) -> 0, if an operand is empty; likewise convolution",
     {kDot, kConvolution}, kPreds | kNumbers, ContractEmpty},
    {"dot-transpose", kExact, "dot(transpose(a), b) -> dot(a, b), if the free dimensions keep their order",
     {kDot}, kAnyType, DotOfTranspose},
    {"dot-reshape", kExact, "dot(reshape(a), b) -> reshape(dot(a, b)), if only free dimensions change",
     {kDot}, kAnyType, DotOfReshape},
    {"transpose-dot", kExact, "transpose(dot(a, b)) -> dot(b, a), in any order of the batch dimensions",
     {kTranspose}, kPreds | kReals, TransposeOfDot},
    {"dot-elementwise", kRounding, "dot(a, b) -> a * b, if it only has batch dimensions",
     {kDot}, kReals, MultiplyInsteadOfDot},
    {"convolution-transpose", kExact, "convolution(transpose(x), k) -> convolution(x, k), with other labels; likewise for k",
     {kConvolution}, kAnyType, ConvolutionOfTranspose},
    {"transpose-convolution", kExact, "transpose(convolution(x, k)) -> convolution(x, k), with other labels",
     {kTranspose}, kAnyType, TransposeOfConvolution},
    {"convolution-pad", kUnsafe, "convolution(pad(x, 0), k) -> convolution(x, k), with the padding in the window",
     {kConvolution}, kNumbers, ConvolutionOfPad},
};
// clang-format on

}  // namespace

RuleList DotRules() { return kDotRules; }

}  // namespace hlo::algsimp
