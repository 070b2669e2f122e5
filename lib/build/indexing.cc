#include "lib/build/indexing.h"

#include <algorithm>

#include "lib/build/arrays.h"
#include "lib/build/elementwise.h"

namespace hlo {
namespace {

Dimensions ListOf(const Instruction& instruction, AttributeKey<IntList> in_gather,
                  AttributeKey<IntList> in_scatter) {
  return Concatenated(instruction.Get(instruction.Is(Opcode::kGather) ? in_gather : in_scatter),
                      {});
}

ElementType StartTypeFor(ElementType indices, IntSpan operand_sizes) {
  if (BitWidth(indices) == 64) return indices;
  const bool fits = std::ranges::all_of(operand_sizes, [](int64_t n) { return n <= INT32_MAX; });
  if (!fits) return ElementType::kS64;
  return indices == ElementType::kU32 ? indices : ElementType::kS32;
}

}  // namespace

IndexedWindows::IndexedWindows(const Instruction& instruction)
    : index_map_(ListOf(instruction, attr::kStartIndexMap, attr::kScatterDimsToOperandDims)),
      batching_(ListOf(instruction, attr::kOperandBatchingDims, attr::kInputBatchingDims)) {
  const Shape operand = instruction.operand(0)->shape();
  Value indices = instruction.operand(instruction.operand_count() / 2);
  const int64_t vector_dimension = instruction.Get(attr::kIndexVectorDim);
  if (vector_dimension == indices.rank()) indices = ExpandDim(indices, -1);
  batch_sizes_ = Pick(indices.sizes(), OtherDimensions(indices.rank(), {vector_dimension}));
  vectors_ = Reshape(MoveDim(indices, vector_dimension, -1), {count(), std::ssize(index_map_)});
  start_type_ = StartTypeFor(indices.type(), operand.dimensions());
  for (const int64_t d :
       ListOf(instruction, attr::kStartIndicesBatchingDims, attr::kScatterIndicesBatchingDims)) {
    batching_positions_.push_back(d > vector_dimension ? d - 1 : d);
  }

  const bool gathers = instruction.Is(Opcode::kGather);
  sizes_ = Concatenated(
      (gathers ? instruction : *instruction.operands().back()).shape().dimensions(), {});
  const Dimensions window = ListOf(instruction, attr::kOffsetDims, attr::kUpdateWindowDims);
  order_ = Concatenated(OtherDimensions(std::ssize(sizes_), window), window);
  const Dimensions shown = OtherDimensions(
      operand.rank(), ListOf(instruction, attr::kCollapsedSliceDims, attr::kInsertedWindowDims),
      batching_);
  window_sizes_.assign(operand.rank(), 1);
  for (size_t i = 0; i < shown.size(); ++i) window_sizes_[shown[i]] = sizes_[window[i]];
}

Values IndexedWindows::Starts(const Value& i) const {
  Values starts(window_sizes_.size(), Value(0));
  const Value vector = Convert(DynamicSliceIn(vectors_, 0, i), start_type_);
  for (int64_t k = 0; k < std::ssize(index_map_); ++k) {
    starts[index_map_[k]] = Reshape(SliceIn(vector, 1, {k, k + 1}), {});
  }
  for (size_t k = 0; k < batching_.size(); ++k) {
    const int64_t position = batching_positions_[k];
    const int64_t stride = Product(IntSpan(batch_sizes_).subspan(position + 1));
    const Value steps = stride == 1 ? i : i / stride;
    starts[batching_[k]] =
        Convert(position == 0 ? steps : steps % batch_sizes_[position], start_type_);
  }
  return starts;
}

Value IndexedWindows::FromRows(const Value& rows) const {
  return Transpose(Reshape(rows, Pick(sizes_, order_)), InversePermutation(order_));
}

Value IndexedWindows::ToRows(const Value& updates) const {
  return Reshape(Transpose(updates, order_), row_sizes());
}

}  // namespace hlo
