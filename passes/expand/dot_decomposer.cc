// Brings each dot into the form of a batched matrix product, by transposes and reshapes:
//
//   [batch..., m, k] . [batch..., k, n]  ->  [batch..., m, n]
//
// where m and n are left out if they are 1.

#include <algorithm>
#include <cstdint>

#include "lib/analysis/dot_sides.h"
#include "lib/support/limits.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

// A shape in the making, each of whose dimensions stands for some of another's.
struct MergedShape {
  void Append(Shape source, IntSpan merged) {
    int64_t size = 1;
    for (const int64_t d : merged) {
      overflows |= __builtin_mul_overflow(size, source.dimension(d), &size);
      if (source.is_dynamic_dimension(d)) dynamic |= DynamicMask{1} << sizes.size();
    }
    sizes.push_back(size);
  }
  void AppendUnlessOne(Shape source, IntSpan merged) {
    const auto is_one = [&](int64_t d) { return source.dimension(d) == 1; };
    if (!std::ranges::all_of(merged, is_one)) Append(source, merged);
  }
  Shape Of(ElementType type) const { return Shape::Array(type, sizes, dynamic); }

  IntList sizes;
  DynamicMask dynamic = 0;
  bool overflows = false;  // Possible where a size of 0 hides the product of the others.
};

// Transposes `side` to its batch dimensions, `first` and `second`, and reshapes it to `shape`.
Instruction* Rearrange(const DotSide& side, IntSpan first, IntSpan second, const MergedShape& shape,
                       Rewriter& b) {
  Instruction* transposed = b.Transpose(side.x, Concatenated(side.batch, first, second));
  transposed->set_shape(transposed->shape().WithLayout(side.x->shape().layout()));
  Instruction* reshaped = b.Reshape(transposed, shape.Of(side.x->element_type()));
  for (Instruction* step : {transposed, reshaped}) step->set_metadata(side.x->metadata());
  return reshaped;
}

Instruction* DecomposeDot(Instruction& dot, Rewriter& b) {
  const auto [lhs, rhs] = SidesOf(dot);
  if (lhs.batch.size() + 2 > kMaxRank) return nullptr;

  // The batch dimensions are in the order of the operand, not of the list. Both sides are reshaped
  // to these sizes and the result is reshaped back, so the order does no harm.
  MergedShape result;
  for (const int64_t d : Pick(lhs.batch, SortingOrder(lhs.batch)))
    result.Append(lhs.x->shape(), {d});
  MergedShape left = result;
  MergedShape right = result;
  left.AppendUnlessOne(lhs.x->shape(), lhs.Free());
  left.Append(lhs.x->shape(), lhs.contracting);
  right.Append(rhs.x->shape(), rhs.contracting);
  right.AppendUnlessOne(rhs.x->shape(), rhs.Free());
  result.AppendUnlessOne(lhs.x->shape(), lhs.Free());
  result.AppendUnlessOne(rhs.x->shape(), rhs.Free());
  if (left.overflows || right.overflows) return nullptr;

  Instruction* matrix_lhs = Rearrange(lhs, lhs.Free(), lhs.contracting, left, b);
  Instruction* matrix_rhs = Rearrange(rhs, rhs.contracting, rhs.Free(), right, b);
  const IntList batch = ToList(Sequence(0, std::ssize(lhs.batch)));
  const Attributes attributes =
      dot.attributes()
          .With(attr::kLhsBatchDims, batch)
          .With(attr::kRhsBatchDims, batch)
          .With(attr::kLhsContractingDims, {matrix_lhs->shape().rank() - 1})
          .With(attr::kRhsContractingDims, {static_cast<int64_t>(batch.size())});
  Instruction* product =
      b.Add({Opcode::kDot, result.Of(dot.element_type()), {matrix_lhs, matrix_rhs}, attributes});
  return b.Reshape(b.Derive(product, dot), dot.shape());
}

PassResult RunDotDecomposer(Module& module, const PassContext& context) {
  const Expander expander{
      .matches = [](const Instruction& dot) { return !IsMatrixProduct(SidesOf(dot)); },
      .expand = DecomposeDot,
      .opcodes = {Opcode::kDot},
      .order = Expander::Order::kCreation,
      .reads_marks = true};
  return expander.Run(module, context);
}

}  // namespace

PassInfo DescribeDotDecomposer() {
  return DescribePass("dot_decomposer", "Rewrites each dot as a batched matrix product.",
                      RunDotDecomposer)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
