// gather and scatter. Both move one window of the operand for each index vector.

#include <algorithm>
#include <utility>
#include <vector>

#include "lib/eval/accumulators.h"
#include "lib/eval/arrays.h"
#include "lib/eval/convert.h"
#include "lib/eval/evaluator.h"
#include "lib/eval/interpreter.h"
#include "lib/eval/kernels.h"

namespace hlo::eval {
namespace {

// The attributes that the two opcodes have under different names.
struct IndexingScheme {
  IntSpan window_dims;  // Of the gathered result, or of the updates.
  IntSpan collapsed_dims;
  IntSpan index_map;
  IntSpan operand_batching_dims;
  IntSpan index_batching_dims;
  int64_t index_vector_dim;
};

// Where the window of each batch position starts in the operand.
class WindowStarts {
 public:
  WindowStarts(const IndexingScheme& scheme, const Literal& indices, int64_t operand_rank)
      : scheme_(scheme), indices_(indices), start_(operand_rank) {
    const Dimensions strides = RowMajorStrides(SizesOf(indices));
    const Dimensions batch = OtherDimensions(indices.shape().rank(), {scheme.index_vector_dim});
    batch_sizes_ = Pick(SizesOf(indices), batch);
    batch_strides_ = Pick(strides, batch);
    if (batch.size() < strides.size()) vector_stride_ = strides[scheme.index_vector_dim];
  }

  IntSpan batch_sizes() const { return batch_sizes_; }

  // Valid until the next call.
  IntSpan At(IntSpan position) {
    int64_t offset = 0;
    for (size_t d = 0; d < position.size(); ++d) offset += position[d] * batch_strides_[d];
    for (size_t k = 0; k < scheme_.index_map.size(); ++k) {
      start_[scheme_.index_map[k]] = indices_.GetInt(offset + k * vector_stride_);
    }
    for (size_t k = 0; k < scheme_.operand_batching_dims.size(); ++k) {
      const int64_t d = scheme_.index_batching_dims[k];
      if (d == scheme_.index_vector_dim) continue;
      start_[scheme_.operand_batching_dims[k]] = position[d > scheme_.index_vector_dim ? d - 1 : d];
    }
    return start_;
  }

 private:
  const IndexingScheme& scheme_;
  const Literal& indices_;
  Dimensions batch_sizes_;
  Dimensions batch_strides_;
  int64_t vector_stride_ = 0;
  Dimensions start_;
};

// The window's size in each dimension of the operand. `windows` are the sizes of the gathered
// result or of the updates.
absl::StatusOr<Dimensions> WindowSizes(const IndexingScheme& scheme, int64_t rank,
                                       IntSpan windows) {
  const Dimensions spanned =
      OtherDimensions(rank, scheme.collapsed_dims, scheme.operand_batching_dims);
  if (spanned.size() != scheme.window_dims.size()) {
    return Error("a dimension is both a batching dimension and left out of the window");
  }
  Dimensions sizes(rank, 1);
  for (size_t i = 0; i < spanned.size(); ++i) sizes[spanned[i]] = windows[scheme.window_dims[i]];
  return sizes;
}

constexpr double kWorkPerWindow = 40;

// The batch dimensions of the updates, numbered among themselves, from the slowest in the layout.
Dimensions BatchVisitOrder(Shape updates, IntSpan batch_dims) {
  Dimensions order;
  for (const int64_t d : MajorToMinor(updates)) {
    const auto* found = std::find(batch_dims.begin(), batch_dims.end(), d);
    if (found != batch_dims.end()) order.push_back(found - batch_dims.begin());
  }
  return order;
}

// The offset of a window in an array, or -1 if any of it lies outside.
int64_t OffsetIfInside(IntSpan start, IntSpan window, IntSpan sizes, IntSpan strides) {
  int64_t offset = 0;
  for (size_t d = 0; d < start.size(); ++d) {
    if (start[d] < 0 || start[d] > sizes[d] - window[d]) return -1;
    offset += start[d] * strides[d];
  }
  return offset;
}

bool HaveEqualSizes(Values arrays) {
  return std::all_of(arrays.begin(), arrays.end(),
                     [&](const Literal& array) { return SizesOf(array) == SizesOf(arrays[0]); });
}

}  // namespace

Result EvaluateGather(const Invocation& call) {
  const IndexingScheme scheme = {call.Get(attr::kOffsetDims),
                                 call.Get(attr::kCollapsedSliceDims),
                                 call.Get(attr::kStartIndexMap),
                                 call.Get(attr::kOperandBatchingDims),
                                 call.Get(attr::kStartIndicesBatchingDims),
                                 call.Get(attr::kIndexVectorDim)};
  const Literal& operand = call.operand(0);
  if (CountOf(operand) == 0) return Literal::Zeros(call.shape);
  const IntSpan sizes = SizesOf(operand);
  HLO_ASSIGN_OR_RETURN(const Dimensions window,
                       WindowSizes(scheme, sizes.size(), call.shape.dimensions()));
  WindowStarts starts(scheme, call.operand(1), sizes.size());
  HLO_RETURN_IF_ERROR(call.Afford({.work = kWorkPerWindow * Product(starts.batch_sizes()),
                                   .bytes = 1.0 * ByteSize(call.shape)}));

  // The windows are collected one after the other, and their dimensions put in place afterwards.
  const Dimensions order =
      Concatenated(OtherDimensions(call.shape.rank(), scheme.window_dims), scheme.window_dims);
  Literal collected =
      Literal::Zeros(Shape::Array(TypeOf(operand), Pick(call.shape.dimensions(), order)));
  const Dimensions strides = RowMajorStrides(sizes);
  const Box box(window, strides);
  Dimensions position(starts.batch_sizes().size(), 0);
  for (int64_t next = 0; next < CountOf(collected); next += box.count()) {
    const IntSpan start = starts.At(position);
    int64_t offset = 0;
    for (size_t d = 0; d < sizes.size(); ++d) {
      offset += std::clamp<int64_t>(start[d], 0, sizes[d] - window[d]) * strides[d];
    }
    box.Read(AddressOf(operand, offset), WidthOf(operand), MutableAddressOf(collected, next));
    NextIndex(starts.batch_sizes(), absl::MakeSpan(position));
  }
  return Untransposed(collected, order);
}

Result EvaluateScatter(const Invocation& call) {
  const IndexingScheme scheme = {
      call.Get(attr::kUpdateWindowDims),           call.Get(attr::kInsertedWindowDims),
      call.Get(attr::kScatterDimsToOperandDims),   call.Get(attr::kInputBatchingDims),
      call.Get(attr::kScatterIndicesBatchingDims), call.Get(attr::kIndexVectorDim)};
  const size_t count = call.operands.size() / 2;
  const Values operands = call.operands.first(count);
  const Values given_updates = call.operands.last(count);
  if (!HaveEqualSizes(operands) || !HaveEqualSizes(given_updates)) {
    return Error("its operands, or its updates, differ in their sizes");
  }
  const int64_t elements = CountOf(given_updates[0]);
  if (elements == 0) return call.Bundle({operands.begin(), operands.end()});
  const IntSpan sizes = SizesOf(operands[0]);
  HLO_ASSIGN_OR_RETURN(const Dimensions window,
                       WindowSizes(scheme, sizes.size(), SizesOf(given_updates[0])));
  WindowStarts starts(scheme, call.operand(count), sizes.size());
  ScalarFunction& combine = call.interpreter.AsScalarFunction(*call.instruction.callee());
  const auto windows = static_cast<double>(Product(starts.batch_sizes()));
  HLO_RETURN_IF_ERROR(call.Afford(
      {.work = combine.Work(elements, windows) + (elements + 2 * kWorkPerWindow * windows) * count,
       .bytes = 2 * ArgumentBytes(given_updates, combine, count)}));

  const Dimensions batch_dims =
      OtherDimensions(given_updates[0].shape().rank(), scheme.window_dims);
  const Dimensions order =
      BatchVisitOrder(call.instruction.operand(count + 1)->shape(), batch_dims);
  std::vector<Literal> updates = AsArguments(given_updates, combine, count);
  for (Literal& update : updates) {
    update = Transposed(update, Concatenated(Pick(batch_dims, order), scheme.window_dims));
  }
  Accumulators results = Accumulators::FromArrays(combine, operands);
  const Dimensions strides = RowMajorStrides(sizes);
  const Box box(window, strides);
  const Dimensions visit_sizes = Pick(starts.batch_sizes(), order);
  Dimensions visit(order.size(), 0);
  Dimensions position(order.size());
  for (int64_t next = 0; next < elements; next += box.count()) {
    for (size_t d = 0; d < order.size(); ++d) position[order[d]] = visit[d];
    const int64_t offset = OffsetIfInside(starts.At(position), window, sizes, strides);
    if (offset >= 0) HLO_RETURN_IF_ERROR(results.Fold(box, offset, AddressesOf(updates, next)));
    NextIndex(visit_sizes, absl::MakeSpan(visit));
  }
  return call.Bundle(std::move(results).Take());
}

}  // namespace hlo::eval
