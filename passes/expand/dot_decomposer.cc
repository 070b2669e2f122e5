// Brings each dot into the form of a batched matrix product, by transposes and reshapes:
//
//   [batch..., m, k] . [batch..., k, n]  ->  [batch..., m, n]
//
// where m and n are left out if they are 1.

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "lib/analysis/dot_sides.h"
#include "lib/support/limits.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

IntList LeadingDimensions(size_t count) {
  IntList dimensions(count);
  std::iota(dimensions.begin(), dimensions.end(), 0);
  return dimensions;
}

bool IsNonCanonicalDot(const Instruction& dot) {
  return dot.Is(Opcode::kDot) && !IsMatrixProduct(SidesOf(dot));
}

// A shape in the making, each of whose dimensions stands for some of another's.
struct MergedShape {
  void Append(Shape source, absl::Span<const int64_t> merged) {
    int64_t size = 1;
    for (const int64_t d : merged) {
      overflows |= __builtin_mul_overflow(size, source.dimension(d), &size);
      if (source.is_dynamic_dimension(d)) dynamic |= DynamicMask{1} << sizes.size();
    }
    sizes.push_back(size);
  }
  void AppendUnlessOne(Shape source, absl::Span<const int64_t> merged) {
    const auto is_one = [&](int64_t d) { return source.dimension(d) == 1; };
    if (!std::ranges::all_of(merged, is_one)) Append(source, merged);
  }
  Shape Of(ElementType type) const { return Shape::Array(type, sizes, dynamic); }

  IntList sizes;
  DynamicMask dynamic = 0;
  bool overflows = false;  // Possible where a size of 0 hides the product of the others.
};

// One operand of a dot, with its dimensions by role.
struct MatrixSide {
  MatrixSide(Instruction* operand, const IntList& batch_dims, const IntList& contracting_dims)
      : value(operand), batch(batch_dims), contracting(contracting_dims) {
    for (int64_t d = 0; d < value->shape().rank(); ++d) {
      if (std::ranges::count(batch, d) + std::ranges::count(contracting, d) == 0) free.push_back(d);
    }
  }

  // The batch dimensions in the order of the operand, not of the list. Both sides are reshaped to
  // these sizes and the result is reshaped back, so the order does no harm.
  MergedShape BatchShape() const {
    IntList sorted = batch;
    std::ranges::sort(sorted);
    MergedShape shape;
    for (const int64_t d : sorted) shape.Append(value->shape(), {d});
    return shape;
  }

  // Transposes to the batch dimensions, `first` and `second`, and reshapes to `shape`.
  Instruction* Rearrange(const IntList& first, const IntList& second, const MergedShape& shape,
                         Rewriter& b) const {
    IntList order = batch;
    order.insert(order.end(), first.begin(), first.end());
    order.insert(order.end(), second.begin(), second.end());
    Instruction* transposed = b.Transpose(value, order);
    transposed->set_shape(transposed->shape().WithLayout(value->shape().layout()));
    transposed->set_metadata(value->metadata());
    Instruction* reshaped = b.Reshape(transposed, shape.Of(value->element_type()));
    reshaped->set_metadata(value->metadata());
    return reshaped;
  }

  Instruction* value;
  IntList batch;
  IntList contracting;
  IntList free;
};

Instruction* DecomposeDot(Instruction& dot, Rewriter& b) {
  const MatrixSide lhs(dot.operand(0), dot.Get(attr::kLhsBatchDims),
                       dot.Get(attr::kLhsContractingDims));
  const MatrixSide rhs(dot.operand(1), dot.Get(attr::kRhsBatchDims),
                       dot.Get(attr::kRhsContractingDims));
  if (lhs.batch.size() + 2 > kMaxRank) return nullptr;

  MergedShape result = lhs.BatchShape();
  MergedShape left = result;
  MergedShape right = result;
  left.AppendUnlessOne(lhs.value->shape(), lhs.free);
  left.Append(lhs.value->shape(), lhs.contracting);
  right.Append(rhs.value->shape(), rhs.contracting);
  right.AppendUnlessOne(rhs.value->shape(), rhs.free);
  result.AppendUnlessOne(lhs.value->shape(), lhs.free);
  result.AppendUnlessOne(rhs.value->shape(), rhs.free);
  if (left.overflows || right.overflows) return nullptr;

  Instruction* matrix_lhs = lhs.Rearrange(lhs.free, lhs.contracting, left, b);
  Instruction* matrix_rhs = rhs.Rearrange(rhs.contracting, rhs.free, right, b);
  const IntList batch = LeadingDimensions(lhs.batch.size());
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
      .matches = IsNonCanonicalDot, .expand = DecomposeDot, .order = Expander::Order::kCreation};
  return expander.Run(module, context);
}

}  // namespace

PassInfo DescribeDotDecomposer() {
  return DescribePass("dot_decomposer", "Rewrites each dot as a batched matrix product.",
                      RunDotDecomposer)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
