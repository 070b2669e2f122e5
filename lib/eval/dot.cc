// dot, ragged-dot and scaled-dot, as batches of matrix products.

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "lib/eval/arrays.h"
#include "lib/eval/convert.h"
#include "lib/eval/eigen/dense.h"
#include "lib/eval/kernels.h"
#include "lib/eval/loops.h"
#include "lib/eval/products.h"

namespace hlo::eval {
namespace {

// A range of rows, of the contraction or of batches.
struct IndexRun {
  int64_t begin;
  int64_t end;
};

// The left as [batches, rows, depth], and the right as [groups, batches, depth, columns], where
// only a ragged dot has groups. Neither is empty.
class DotMatrices {
 public:
  DotMatrices(const Invocation& call, const Literal& lhs, const Literal& rhs) {
    const IntSpan lhs_batch = call.Get(attr::kLhsBatchDims);
    const IntSpan lhs_contracting = call.Get(attr::kLhsContractingDims);
    const Dimensions lhs_free = OtherDimensions(lhs.shape().rank(), lhs_batch, lhs_contracting);
    const Dimensions rhs_leading =
        Concatenated(call.Get(attr::kRhsGroupDims), call.Get(attr::kRhsBatchDims),
                     call.Get(attr::kRhsContractingDims));
    const Dimensions rhs_free = OtherDimensions(rhs.shape().rank(), rhs_leading);
    lhs_ = Transposed(lhs, Concatenated(lhs_batch, lhs_free, lhs_contracting));
    rhs_ = Transposed(rhs, Concatenated(rhs_leading, rhs_free));
    sum_ = Literal::Zeros(call.shape.WithElementType(TypeOf(lhs)));
    batches_ = Product(Pick(SizesOf(lhs), lhs_batch));
    rows_ = Product(Pick(SizesOf(lhs), lhs_free));
    depth_ = Product(Pick(SizesOf(lhs), lhs_contracting));
    columns_ = Product(Pick(SizesOf(rhs), rhs_free));
  }

  int64_t batches() const { return batches_; }
  IndexRun all_rows() const { return {0, rows_}; }
  IndexRun all_depth() const { return {0, depth_}; }
  const Literal& sum() const { return sum_; }

  struct Part {
    int64_t batch;
    IndexRun rows;
    IndexRun depth;
    int64_t rhs_group = 0;
    int64_t result_group = 0;
  };

  void Add(const Part& part) {
    const int64_t rhs_row = (part.rhs_group * batches_ + part.batch) * depth_ + part.depth.begin;
    const int64_t lhs_row = part.batch * rows_ + part.rows.begin;
    const int64_t sum_row = part.result_group * batches_ * rows_ + lhs_row;
    AddProduct(TypeOf(sum_), {.rows = part.rows.end - part.rows.begin,
                              .depth = part.depth.end - part.depth.begin,
                              .columns = columns_,
                              .lhs = AddressOf(lhs_, lhs_row * depth_ + part.depth.begin),
                              .lhs_stride = depth_,
                              .rhs = AddressOf(rhs_, rhs_row * columns_),
                              .sum = MutableAddressOf(sum_, sum_row * columns_),
                              .sum_stride = columns_});
  }

 private:
  Literal lhs_;
  Literal rhs_;
  Literal sum_;
  int64_t batches_;
  int64_t rows_;
  int64_t depth_;
  int64_t columns_;
};

absl::Status AffordDot(const Invocation& call) {
  const int64_t depth =
      Product(Pick(SizesOf(call.operand(0)), call.Get(attr::kLhsContractingDims)));
  return call.Afford(ProductCost(call, ElementCount(call.shape) * depth));
}

Literal MultiplyBatches(const Invocation& call, const Literal& lhs, const Literal& rhs) {
  DotMatrices matrices(call, lhs, rhs);
  for (int64_t batch = 0; batch < matrices.batches(); ++batch) {
    matrices.Add({batch, matrices.all_rows(), matrices.all_depth()});
  }
  return ConvertTo(matrices.sum(), call.shape.element_type());
}

// Each element times that of `scale` whose block it lies in. A scalar scale counts as 1.
Literal ScaledFactor(const Literal& operand, const Literal& scale, ElementType result_type) {
  Literal factor = AsFactor(operand, result_type);
  if (scale.shape().rank() != operand.shape().rank() || scale.shape().rank() == 0) return factor;
  const Dimensions scale_strides = RowMajorStrides(SizesOf(scale));
  Dimensions sizes;
  Dimensions strides;
  for (size_t d = 0; d < scale_strides.size(); ++d) {
    sizes.insert(sizes.end(), {SizesOf(scale)[d], SizesOf(operand)[d] / SizesOf(scale)[d]});
    strides.insert(strides.end(), {scale_strides[d], 0});
  }
  const Literal wide_scale = AsFactor(scale, result_type);
  std::vector<std::byte> spread;
  const void* const factors[] = {
      AddressOf(factor), Box(sizes, strides).Read(AddressOf(wide_scale), WidthOf(factor), spread)};
  Literal scaled = Literal::Zeros(factor.shape());
  const ElementType type = TypeOf(factor);
  const auto loop_of = IsInteger(type) ? IntegerLoop : IsFloat(type) ? FloatLoop : ComplexLoop;
  loop_of(Opcode::kMultiply, type)({}, factors, MutableAddressOf(scaled), CountOf(scaled));
  return scaled;
}

// Calls `visit(group, run)` for each group that is not empty. `dimensions` are those of the left
// that the group sizes and the runs index: the ragged one, and those before and after it.
template <typename Visit>
void ForEachRaggedGroup(const Invocation& call, IntSpan dimensions, Visit visit) {
  const Dimensions sizes = Pick(SizesOf(call.operand(0)), dimensions);
  const size_t ragged =
      absl::c_find(dimensions, call.Get(attr::kLhsRaggedDims)[0]) - dimensions.begin();
  const int64_t length = sizes[ragged];
  const int64_t inner = Product(IntSpan(sizes).subspan(ragged + 1));
  const Literal& group_sizes = call.operand(2);
  const int64_t groups = SizesOf(group_sizes).back();
  for (int64_t outer = 0; outer < Product(IntSpan(sizes).first(ragged)); ++outer) {
    const int64_t first_group = group_sizes.shape().rank() > 1 ? outer * groups : 0;
    for (int64_t group = 0, begin = 0; group < groups && begin < length; ++group) {
      const int64_t size =
          std::clamp<int64_t>(group_sizes.GetInt(first_group + group), 0, length - begin);
      const int64_t start = (outer * length + begin) * inner;
      if (size != 0) visit(group, IndexRun{start, start + size * inner});
      begin += size;
    }
  }
}

// Splits a run over [batches, extent] that lies within one batch.
std::pair<int64_t, IndexRun> WithinBatch(IndexRun run, int64_t extent) {
  const int64_t batch = run.begin / extent;
  return {batch, {run.begin - batch * extent, run.end - batch * extent}};
}

}  // namespace

Result EvaluateDot(const Invocation& call) {
  if (CountOf(call.operand(0)) == 0) return Literal::Zeros(call.shape);
  HLO_RETURN_IF_ERROR(AffordDot(call));
  const ElementType type = call.shape.element_type();
  return MultiplyBatches(call, AsFactor(call.operand(0), type), AsFactor(call.operand(1), type));
}

Result EvaluateScaledDot(const Invocation& call) {
  if (CountOf(call.operand(0)) == 0) return Literal::Zeros(call.shape);
  HLO_RETURN_IF_ERROR(AffordDot(call));
  const ElementType type = call.shape.element_type();
  return MultiplyBatches(call, ScaledFactor(call.operand(0), call.operand(2), type),
                         ScaledFactor(call.operand(1), call.operand(3), type));
}

Result EvaluateRaggedDot(const Invocation& call) {
  const Literal& lhs = call.operand(0);
  if (CountOf(lhs) == 0 || CountOf(call.operand(2)) == 0) return Literal::Zeros(call.shape);
  HLO_RETURN_IF_ERROR(AffordDot(call));
  HLO_RETURN_IF_ERROR(call.Afford({.work = 1.0 * CountOf(lhs) * SizesOf(call.operand(2)).back()}));
  const ElementType type = call.shape.element_type();
  DotMatrices matrices(call, AsFactor(lhs, type), AsFactor(call.operand(1), type));
  const IndexRun all_rows = matrices.all_rows();
  const IndexRun all_depth = matrices.all_depth();
  const int64_t ragged = call.Get(attr::kLhsRaggedDims)[0];
  const IntSpan batch_dims = call.Get(attr::kLhsBatchDims);
  const IntSpan contracting = call.Get(attr::kLhsContractingDims);
  if (absl::c_linear_search(batch_dims, ragged)) {
    ForEachRaggedGroup(call, batch_dims, [&](int64_t /*group*/, IndexRun run) {
      for (int64_t b = run.begin; b < run.end; ++b) matrices.Add({b, all_rows, all_depth});
    });
  } else if (absl::c_linear_search(contracting, ragged)) {
    ForEachRaggedGroup(call, Concatenated(batch_dims, contracting), [&](int64_t g, IndexRun run) {
      const auto [batch, depth] = WithinBatch(run, all_depth.end);
      matrices.Add({.batch = batch, .rows = all_rows, .depth = depth, .result_group = g});
    });
  } else {
    const Dimensions free = OtherDimensions(lhs.shape().rank(), batch_dims, contracting);
    ForEachRaggedGroup(call, Concatenated(batch_dims, free), [&](int64_t g, IndexRun run) {
      const auto [batch, rows] = WithinBatch(run, all_rows.end);
      matrices.Add({.batch = batch, .rows = rows, .depth = all_depth, .rhs_group = g});
    });
  }
  return ConvertTo(matrices.sum(), type);
}

}  // namespace hlo::eval
