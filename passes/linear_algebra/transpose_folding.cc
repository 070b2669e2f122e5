// Folds a transpose under a dot or a convolution into the dimension numbers of that.

#include <optional>

#include "lib/analysis/conventions.h"
#include "lib/analysis/dot_sides.h"
#include "lib/rewrite/editor.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// The attributes of `dot` if it read the source of operand `i`; nothing if that is no plain matrix.
std::optional<Attributes> FoldIntoDot(const Instruction& dot, int64_t i, IntSpan permutation) {
  DotSides sides = SidesOf(dot);
  DotSide& side = sides[i];
  if (side.contracting.size() != 1 || side.Free().size() != 1 ||
      Pick(permutation, side.batch) != side.batch)
    return std::nullopt;
  side = side.On(side.x, permutation);
  return WithSides(dot.attributes(), sides);
}

std::optional<Attributes> FoldIntoConvolution(const Instruction& convolution, int64_t i,
                                              IntSpan permutation) {
  if (convolution.Has(attr::kSparsityConfig)) return std::nullopt;
  ConvolutionDimensions labels = convolution.Get(attr::kDimLabels);
  for (int64_t* d : {i == 0 ? &labels.input_batch : &labels.kernel_input_feature,
                     i == 0 ? &labels.input_feature : &labels.kernel_output_feature}) {
    *d = permutation[*d];
  }
  for (int64_t& d : i == 0 ? labels.input_spatial : labels.kernel_spatial) d = permutation[d];
  return convolution.attributes().With(attr::kDimLabels, labels);
}

void FoldTransposes(Instruction& product, Editor& editor) {
  for (const int64_t i : {0, 1}) {
    const Instruction& transpose = *product.operand(i);
    if (!transpose.Is(Opcode::kTranspose) || transpose.is_opaque() ||
        transpose.has_control_edges() || IsPinned(transpose))
      continue;
    Instruction* source = transpose.operand(0);
    if (source->element_type() != transpose.element_type() ||
        (editor.after_backend() && MayBeOverwritten(*source)))
      continue;
    const auto fold = product.Is(Opcode::kDot) ? FoldIntoDot : FoldIntoConvolution;
    if (const std::optional<Attributes> folded =
            fold(product, i, transpose.Get(attr::kDimensions))) {
      product.set_attributes(*folded);
      editor.ReplaceOperand(product, i, source);
    }
  }
}

PassResult RunTransposeFolding(Module& module, const PassContext& context) {
  Editor editor(module, context);
  editor.ForEach({{Opcode::kDot, Opcode::kConvolution}},
                 [&](Instruction& product) { FoldTransposes(product, editor); });
  return editor.Finish();
}

}  // namespace

PassInfo DescribeTransposeFolding() {
  return DescribePass("transpose-folding", "Folds transposes into dots and convolutions.",
                      RunTransposeFolding)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
