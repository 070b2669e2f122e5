// Shape rules of the operations that read or write parts of an array.

#include <algorithm>

#include "lib/infer/rules.h"
#include "lib/infer/sizes.h"

namespace hlo::shape_rule {
namespace {

// The operands from `first` on say where a slice of `value` starts.
absl::Status CheckStarts(Inference& op, Shape value, int64_t first) {
  const InstructionSpan starts = op.operands().subspan(first);
  HLO_RETURN_IF_ERROR(op.RequireArrays(starts));
  const bool is_vector = starts.size() == 1 && starts[0]->shape().rank() == 1;
  const int64_t count = is_vector ? starts[0]->shape().dimension(0) : std::ssize(starts);
  if (count != value.rank()) {
    return op.Reject("needs one start for each dimension of {}, but got {}", op.operand(0), count);
  }
  for (const Instruction* start : starts) {
    if (!IsInteger(start->element_type()) || (!is_vector && !start->shape().is_scalar())) {
      return op.Reject("needs integer scalars as starts, but got {}", start);
    }
    if (start->element_type() != starts[0]->element_type()) {
      return op.Reject("needs starts of one type, but got {} and {}", starts[0], start);
    }
  }
  return absl::OkStatus();
}

// The list `key` gives the sizes of a piece of operand 0.
absl::Status CheckSliceSizes(Inference& op, AttributeKey<IntList> key) {
  const IntList& sizes = op.Get(key);
  HLO_RETURN_IF_ERROR(op.RequireEntryPerDimension(NameOf(key.id), sizes.size(), op.operand(0)));
  for (int64_t d = 0; d < std::ssize(sizes); ++d) {
    const int64_t available = op.shape(0).dimension(d);
    if (sizes[d] < 0 || (sizes[d] > available && available != Shape::kUnbounded)) {
      return op.Reject("needs a slice that fits into {}, but has {}={}", op.operand(0),
                       NameOf(key.id), sizes);
    }
  }
  return absl::OkStatus();
}

absl::Status CollectSortedDimensions(Inference& op, AttributeKey<IntList> key, int64_t rank,
                                     DimensionSet& seen) {
  const IntList& list = op.Get(key);
  if (!std::is_sorted(list.begin(), list.end())) {
    return op.Reject("needs {} in increasing order, but has {}", NameOf(key.id), list);
  }
  return op.CollectDimensions(key, rank, seen);
}

// Gather and scatter have the same dimension numbers under different names.
struct IndexingKeys {
  AttributeKey<IntList> window;
  AttributeKey<IntList> collapsed;
  AttributeKey<IntList> index_map;
  AttributeKey<IntList> value_batching;
  AttributeKey<IntList> indices_batching;
};

constexpr IndexingKeys kGatherKeys = {attr::kOffsetDims, attr::kCollapsedSliceDims,
                                      attr::kStartIndexMap, attr::kOperandBatchingDims,
                                      attr::kStartIndicesBatchingDims};
constexpr IndexingKeys kScatterKeys = {attr::kUpdateWindowDims, attr::kInsertedWindowDims,
                                       attr::kScatterDimsToOperandDims, attr::kInputBatchingDims,
                                       attr::kScatterIndicesBatchingDims};

// Where a dimension of a gather's result or a scatter's updates comes from.
struct IndexedDimension {
  bool in_window;  // Then `source` is a dimension of the value, and otherwise one of the indices.
  int64_t source;
};
using IndexedDimensions = absl::InlinedVector<IndexedDimension, 6>;

absl::Status CheckIndices(Inference& op, const IndexingKeys& keys, const Instruction* indices) {
  const Shape shape = indices->shape();
  if (!IsInteger(shape.element_type()))
    return op.Reject("needs integer indices, but got {}", indices);
  const int64_t vector = op.Get(attr::kIndexVectorDim);
  if (vector < 0 || vector > shape.rank()) {
    return op.Reject("needs an index_vector_dim from 0 to the rank of {}, but has {}", indices,
                     vector);
  }
  const int64_t length = vector == shape.rank() ? 1 : shape.dimension(vector);
  if (const IntList& map = op.Get(keys.index_map); !SizesMatch(std::ssize(map), length)) {
    return op.Reject("has {}={}, but the index vectors in {} have length {}",
                     NameOf(keys.index_map.id), map, indices, length);
  }
  HLO_RETURN_IF_ERROR(op.RequireDistinctDimensions(keys.index_map, op.shape(0).rank()));
  if (op.Get(keys.indices_batching).size() != op.Get(keys.value_batching).size()) {
    return op.Reject("needs batching dimensions in pairs, but has {}={} and {}={}",
                     NameOf(keys.value_batching.id), op.Get(keys.value_batching),
                     NameOf(keys.indices_batching.id), op.Get(keys.indices_batching));
  }
  return op.RequireDistinctDimensions(keys.indices_batching, shape.rank());
}

absl::StatusOr<IndexedDimensions> ResolveIndexing(Inference& op, const IndexingKeys& keys,
                                                  const Instruction* indices) {
  HLO_RETURN_IF_ERROR(CheckIndices(op, keys, indices));
  const int64_t value_rank = op.shape(0).rank();
  DimensionSet dropped;
  HLO_RETURN_IF_ERROR(CollectSortedDimensions(op, keys.collapsed, value_rank, dropped));
  HLO_RETURN_IF_ERROR(CollectSortedDimensions(op, keys.value_batching, value_rank, dropped));
  const int64_t window_rank = std::ssize(op.Get(keys.window));
  const int64_t named =
      window_rank + std::ssize(op.Get(keys.collapsed)) + std::ssize(op.Get(keys.value_batching));
  if (named != value_rank) {
    return op.Reject("needs one entry in {}, {} or {} for each dimension of {}, but got {}",
                     NameOf(keys.window.id), NameOf(keys.collapsed.id),
                     NameOf(keys.value_batching.id), op.operand(0), named);
  }
  const int64_t vector = op.Get(attr::kIndexVectorDim);
  const int64_t indices_rank = indices->shape().rank();
  const int64_t rank = window_rank + indices_rank - (vector < indices_rank ? 1 : 0);
  DimensionSet window;
  HLO_RETURN_IF_ERROR(CollectSortedDimensions(op, keys.window, rank, window));

  IndexedDimensions dimensions;
  int64_t next_of_value = 0;
  int64_t next_of_indices = 0;
  for (int64_t d = 0; d < rank; ++d) {
    if (window.contains(d)) {
      while (dropped.contains(next_of_value)) ++next_of_value;
      dimensions.push_back({true, next_of_value++});
    } else {
      if (next_of_indices == vector) ++next_of_indices;
      dimensions.push_back({false, next_of_indices++});
    }
  }
  return dimensions;
}

absl::Status CheckUpdates(Inference& op, const IndexedDimensions& dimensions,
                          const Instruction* indices, const Instruction* updates) {
  if (updates->shape().rank() != std::ssize(dimensions)) {
    return op.Reject("needs updates of rank {} for the indices {}, but got {}",
                     std::ssize(dimensions), indices, updates);
  }
  for (int64_t d = 0; d < std::ssize(dimensions); ++d) {
    const auto [in_window, source] = dimensions[d];
    const int64_t size = updates->shape().dimension(d);
    const int64_t limit = (in_window ? op.shape(0) : indices->shape()).dimension(source);
    if (SizesMatch(size, limit)) continue;
    if (!in_window) {
      return op.Reject(
          "needs one update for each index, but dimension {} of {} and dimension {} of {} differ",
          d, updates, source, indices);
    }
    if (size > limit) {
      return op.Reject(
          "needs a window that fits, but dimension {} of {} exceeds dimension {} of {}", d, updates,
          source, op.operand(0));
    }
  }
  return absl::OkStatus();
}

}  // namespace

ShapeOr Slice(Inference& op) {
  const Shape value = op.shape(0);
  const SliceRanges& ranges = op.Get(attr::kSlice);
  HLO_RETURN_IF_ERROR(op.RequireEntryPerDimension("slice", ranges.size(), op.operand(0)));
  Extents extents;
  for (int64_t d = 0; d < value.rank(); ++d) {
    const auto [start, limit, stride] = ranges[d];
    const bool bounded = value.dimension(d) != Shape::kUnbounded;
    if (start < 0 || start > limit || (bounded && limit > value.dimension(d))) {
      return op.Reject("needs 0 <= start <= limit <= size in dimension {} of {}, but has [{}:{}]",
                       d, op.operand(0), start, limit);
    }
    if (stride < 1) return op.Reject("needs a positive stride, but has {}", stride);
    const int64_t size = DivideRoundingUp(limit - start, stride);
    if (bounded && size != 1) {
      extents.Append(size, value, d);
    } else {
      extents.Append(size);
    }
  }
  return op.Array(value.element_type(), extents);
}

ShapeOr DynamicSlice(Inference& op) {
  HLO_RETURN_IF_ERROR(op.RequireSomeOperand());
  const Shape value = op.shape(0);
  HLO_RETURN_IF_ERROR(CheckStarts(op, value, 1));
  HLO_RETURN_IF_ERROR(CheckSliceSizes(op, attr::kDynamicSliceSizes));
  const IntList& sizes = op.Get(attr::kDynamicSliceSizes);
  Extents extents;
  for (int64_t d = 0; d < value.rank(); ++d) {
    if (sizes[d] > 1 && sizes[d] == value.dimension(d)) {
      extents.AppendFrom(value, d);
    } else {
      extents.Append(sizes[d]);
    }
  }
  return op.Array(value.element_type(), extents);
}

ShapeOr DynamicUpdateSlice(Inference& op) {
  if (op.operand_count() < 2) {
    return op.Reject("needs a value and an update, but got {}",
                     Counted(op.operand_count(), "operand"));
  }
  const bool in_buffer = op.shape(0).is_buffer();
  HLO_RETURN_IF_ERROR(op.RequireArrays(op.operands().subspan(in_buffer ? 1 : 0)));
  const Shape value = in_buffer ? op.shape(0).element(0) : op.shape(0);
  const Shape update = op.shape(1);
  HLO_RETURN_IF_ERROR(CheckStarts(op, value, 2));
  if (update.rank() != value.rank() || !AlikeTypes(update.element_type(), value.element_type())) {
    return op.Reject("needs an update with the type and rank of {}, but got {}", op.operand(0),
                     op.operand(1));
  }
  DynamicMask dynamic = value.dynamic_mask();
  for (int64_t d = 0; d < value.rank(); ++d) {
    if (update.dimension(d) == value.dimension(d)) {
      dynamic |= update.dynamic_mask() & (DynamicMask{1} << d);
    } else if (update.dimension(d) > value.dimension(d) &&
               value.dimension(d) != Shape::kUnbounded) {
      return op.Reject("needs an update that fits into {}, but got {}", op.operand(0),
                       op.operand(1));
    }
  }
  return in_buffer ? op.shape(0) : value.WithDynamicMask(dynamic);
}

ShapeOr Gather(Inference& op) {
  const Shape value = op.shape(0);
  HLO_ASSIGN_OR_RETURN(const IndexedDimensions dimensions,
                       ResolveIndexing(op, kGatherKeys, op.operand(1)));
  HLO_RETURN_IF_ERROR(CheckSliceSizes(op, attr::kSliceSizes));
  const IntList& sizes = op.Get(attr::kSliceSizes);
  for (const AttributeKey<IntList> key : {kGatherKeys.collapsed, kGatherKeys.value_batching}) {
    for (const int64_t d : op.Get(key)) {
      if (sizes[d] <= 1) continue;
      return op.Reject(
          "needs a slice size of at most 1 in dimension {}, which is in {}, but has {}", d,
          NameOf(key.id), sizes[d]);
    }
  }
  Extents extents;
  for (const auto [in_window, source] : dimensions) {
    if (!in_window) {
      extents.AppendFrom(op.shape(1), source);
    } else if (sizes[source] == value.dimension(source)) {
      extents.AppendFrom(value, source);
    } else {
      extents.Append(sizes[source]);
    }
  }
  return op.Array(value.element_type(), extents);
}

ShapeOr Scatter(Inference& op) {
  if (op.operand_count() < 3 || op.operand_count() % 2 == 0) {
    return op.Reject("needs values, indices and as many updates as values, but got {}",
                     Counted(op.operand_count(), "operand"));
  }
  const int64_t count = op.operand_count() / 2;
  const InstructionSpan values = op.operands().first(count);
  const Instruction* indices = op.operand(count);
  const InstructionSpan updates = op.operands().last(count);
  HLO_RETURN_IF_ERROR(op.RequireSameDimensions(values));
  HLO_RETURN_IF_ERROR(op.RequireSameDimensions(updates));
  HLO_ASSIGN_OR_RETURN(const IndexedDimensions dimensions,
                       ResolveIndexing(op, kScatterKeys, indices));
  HLO_RETURN_IF_ERROR(CheckUpdates(op, dimensions, indices, updates[0]));
  HLO_RETURN_IF_ERROR(CheckReducer(op, op.callee(), values, updates));
  return op.OneOrTuple(ShapesOf(values));
}

}  // namespace hlo::shape_rule
