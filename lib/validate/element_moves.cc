#include "lib/validate/element_moves.h"

#include <algorithm>

#include "lib/types/dimensions.h"
#include "lib/types/storage.h"
#include "lib/validate/values.h"

namespace hlo::validate {
namespace {

bool OnlyReordersElements(const Instruction& bitcast) {
  const Shape from = bitcast.operand(0)->shape();
  const Shape to = bitcast.shape();
  return from.element_type() == to.element_type() && from.element_count() == to.element_count() &&
         from.layout().tiles.empty() && to.layout().tiles.empty() &&
         StoredBits(from) == StoredBits(to);
}

int64_t BitcastSource(Shape from, Shape to, IntSpan index) {
  int64_t stored = StoredPosition(to, index);
  Dimensions source(from.rank());
  const Dimensions order = MajorToMinor(from);
  for (size_t i = order.size(); i-- > 0;) {
    source[order[i]] = stored % from.dimension(order[i]);
    stored /= from.dimension(order[i]);
  }
  return PositionIn(from, source);
}

// Of a dynamic slice or update. The starts are scalars, or in the old form one vector.
int64_t StartAlong(int64_t d, absl::Span<const Literal> starts, Shape array, Shape part) {
  const int64_t start = starts[0].shape().is_scalar() ? starts[d].GetInt(0) : starts[0].GetInt(d);
  return std::clamp<int64_t>(start, 0, array.dimension(d) - part.dimension(d));
}

ElementSource UpdateSource(const Instruction& update, absl::Span<const Literal> starts,
                           int64_t position) {
  const Shape part = update.operand(1)->shape();
  Dimensions index = IndexAt(update.shape(), position);
  for (int64_t d = 0; d < part.rank(); ++d) {
    index[d] -= StartAlong(d, starts, update.shape(), part);
    if (index[d] < 0 || index[d] >= part.dimension(d)) return {0, position};
  }
  return {1, PositionIn(part, index)};
}

ElementSource PadSource(const Instruction& pad, Dimensions index) {
  const Shape input = pad.operand(0)->shape();
  for (int64_t d = 0; d < input.rank(); ++d) {
    const PaddingDimension& padding = pad.Get(attr::kPadding)[d];
    const __int128_t place = __int128_t{index[d]} - padding.low;
    const __int128_t step = __int128_t{padding.interior} + 1;
    if (place < 0 || place % step != 0 || place / step >= input.dimension(d)) return {1, 0};
    index[d] = static_cast<int64_t>(place / step);
  }
  return {0, PositionIn(input, index)};
}

ElementSource ConcatenateSource(const Instruction& concatenate, Dimensions index) {
  const int64_t d = concatenate.Get(attr::kDimensions)[0];
  size_t k = 0;
  for (; index[d] >= concatenate.operand(k)->shape().dimension(d); ++k) {
    index[d] -= concatenate.operand(k)->shape().dimension(d);
  }
  return {k, PositionIn(concatenate.operand(k)->shape(), index)};
}

Dimensions GatherSource(const Instruction& gather, const Literal& starts, IntSpan index) {
  const Shape input = gather.operand(0)->shape();
  const IntSpan offset_dims = gather.Get(attr::kOffsetDims);
  const IntSpan batching_dims = gather.Get(attr::kOperandBatchingDims);
  const IntSpan index_map = gather.Get(attr::kStartIndexMap);
  const int64_t vector_dim = gather.Get(attr::kIndexVectorDim);
  Dimensions at = Pick(index, OtherDimensions(index.size(), offset_dims));
  const bool has_vectors = vector_dim < starts.shape().rank();
  if (has_vectors) at.insert(at.begin() + vector_dim, 0);

  Dimensions source(input.rank(), 0);
  for (size_t k = 0; k < batching_dims.size(); ++k) {
    source[batching_dims[k]] = at[gather.Get(attr::kStartIndicesBatchingDims)[k]];
  }
  for (size_t k = 0; k < index_map.size(); ++k) {
    const int64_t d = index_map[k];
    if (has_vectors) at[vector_dim] = k;
    const int64_t size = std::max<int64_t>(1, gather.Get(attr::kSliceSizes)[d]);
    source[d] = std::clamp<int64_t>(starts.GetInt(PositionIn(starts.shape(), at)), 0,
                                    input.dimension(d) - size);
  }
  const Dimensions spanned =
      OtherDimensions(input.rank(), gather.Get(attr::kCollapsedSliceDims), batching_dims);
  for (size_t k = 0; k < spanned.size(); ++k) source[spanned[k]] += index[offset_dims[k]];
  return source;
}

bool HasOffsetForEachSpannedDimension(const Instruction& gather) {
  return OtherDimensions(gather.operand(0)->shape().rank(), gather.Get(attr::kCollapsedSliceDims),
                         gather.Get(attr::kOperandBatchingDims))
             .size() == gather.Get(attr::kOffsetDims).size();
}

}  // namespace

int64_t MovedOperandCount(const Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::kBroadcast:
    case Opcode::kDynamicSlice:
    case Opcode::kReshape:
    case Opcode::kReverse:
    case Opcode::kSlice:
    case Opcode::kTranspose:
      return 1;
    case Opcode::kBitcast:
      return OnlyReordersElements(instruction);
    case Opcode::kGather:
      return instruction.operand(0)->shape().element_count() > 0 &&
             HasOffsetForEachSpannedDimension(instruction);
    case Opcode::kDynamicUpdateSlice:
    case Opcode::kPad:
      return 2;
    case Opcode::kConcatenate:
      return instruction.operand_count();
    default:
      return 0;
  }
}

ElementSource SourceOf(const Instruction& instruction, absl::Span<const Literal> indices,
                       int64_t position) {
  const Shape input = instruction.operand(0)->shape();
  const IntSpan dimensions = instruction.Get(attr::kDimensions);
  Dimensions index = IndexAt(instruction.shape(), position);
  switch (instruction.opcode()) {
    case Opcode::kBitcast:
      return {0, BitcastSource(input, instruction.shape(), index)};
    case Opcode::kConcatenate:
      return ConcatenateSource(instruction, index);
    case Opcode::kDynamicUpdateSlice:
      return UpdateSource(instruction, indices, position);
    case Opcode::kPad:
      return PadSource(instruction, index);
    case Opcode::kBroadcast:
      index = Pick(index, dimensions);
      for (int64_t d = 0; d < input.rank(); ++d) index[d] %= input.dimension(d);
      break;
    case Opcode::kDynamicSlice:
      for (int64_t d = 0; d < input.rank(); ++d) {
        index[d] += StartAlong(d, indices, input, instruction.shape());
      }
      break;
    case Opcode::kGather:
      index = GatherSource(instruction, indices[0], index);
      break;
    case Opcode::kReverse:
      for (const int64_t d : dimensions) index[d] = input.dimension(d) - 1 - index[d];
      break;
    case Opcode::kSlice:
      for (int64_t d = 0; d < input.rank(); ++d) {
        const SliceRange& range = instruction.Get(attr::kSlice)[d];
        index[d] = range.start + index[d] * range.stride;
      }
      break;
    case Opcode::kTranspose:
      index = Pick(index, InversePermutation(dimensions));
      break;
    default:
      return {0, position};
  }
  return {0, PositionIn(input, index)};
}

}  // namespace hlo::validate
