// One rule for each family of opcodes. The result starts out at its bounds.

#include "lib/eval/live_sizes.h"

#include <algorithm>

#include "lib/eval/arrays.h"
#include "lib/eval/window.h"

namespace hlo::eval {
namespace {

void TieSizes(int64_t& a, int64_t& b) { a = b = std::min(a, b); }

// Gives the same sizes to all that are not scalars, except in dimension `skipped`, and returns
// them.
Dimensions TieAll(absl::Span<Dimensions> operands, size_t skipped = SIZE_MAX) {
  Dimensions common;
  for (const Dimensions& sizes : operands) {
    if (common.empty()) common = sizes;
    for (size_t d = 0; d < sizes.size(); ++d) common[d] = std::min(common[d], sizes[d]);
  }
  for (Dimensions& sizes : operands) {
    for (size_t d = 0; d < sizes.size(); ++d) {
      if (d != skipped) sizes[d] = common[d];
    }
  }
  return common;
}

Dimensions TieFirst(LiveSizes& live, size_t count) {
  return TieAll(absl::MakeSpan(live.operands).first(count));
}

// The dimension among [begin, end) of a reshape's result that takes up a run-time size.
size_t ElasticDimension(const Invocation& call, size_t begin, size_t end) {
  const auto inferred = static_cast<size_t>(call.Get(attr::kInferredDimension));
  if (inferred >= begin && inferred < end) return inferred;
  for (size_t d = begin; d < end; ++d) {
    if (call.shape.is_dynamic_dimension(d)) return d;
  }
  while (begin + 1 < end && call.shape.dimension(begin) == 1) ++begin;
  return begin;
}

// A reshape maps runs of dimensions to runs with the same product. Each shrinks on its own.
void ReshapeRule(const Invocation& call, LiveSizes& live) {
  const IntSpan from = SizesOf(call.operand(0));
  const IntSpan to = call.shape.dimensions();
  if (call.shape.element_count() == 0) return;
  for (size_t i = 0, begin = 0; begin < to.size();) {
    size_t end = begin;
    int64_t from_bound = 1;
    int64_t to_bound = to[end++];
    int64_t elements = 1;
    const bool takes_one = i < from.size() && (to_bound != 1 || from[i] == 1);
    for (bool is_first = takes_one; is_first || from_bound != to_bound; is_first = false) {
      if (from_bound > to_bound) {
        to_bound *= to[end++];
      } else {
        from_bound *= from[i];
        elements *= live.operands[0][i++];
      }
    }
    const size_t elastic = ElasticDimension(call, begin, end);
    live.result[elastic] = elements / (to_bound / to[elastic]);
    begin = end;
  }
}

void SliceRule(const Invocation& call, LiveSizes& live) {
  const SliceRanges& ranges = call.Get(attr::kSlice);
  for (size_t d = 0; d < ranges.size(); ++d) {
    const int64_t span = std::min(ranges[d].limit, live.operands[0][d]) - ranges[d].start;
    live.result[d] = span <= 0 ? 0 : (span - 1) / ranges[d].stride + 1;
  }
}

void PadRule(const Invocation& call, LiveSizes& live) {
  const Padding& padding = call.Get(attr::kPadding);
  for (size_t d = 0; d < padding.size(); ++d) {
    const int64_t size = live.operands[0][d];
    const __int128_t padded = __int128_t{std::max<int64_t>(size - 1, 0)} * padding[d].interior +
                              size + padding[d].low + padding[d].high;
    live.result[d] = static_cast<int64_t>(std::clamp<__int128_t>(padded, 0, live.result[d]));
  }
}

void ConcatenateRule(const Invocation& call, LiveSizes& live) {
  const int64_t dimension = call.dimension();
  live.result = TieAll(absl::MakeSpan(live.operands), dimension);
  live.result[dimension] = 0;
  for (const Dimensions& part : live.operands) live.result[dimension] += part[dimension];
}

void DotRule(const Invocation& call, LiveSizes& live) {
  Dimensions& lhs = live.operands[0];
  Dimensions& rhs = live.operands[1];
  const IntSpan batch = call.Get(attr::kLhsBatchDims);
  const Dimensions lhs_paired = Concatenated(batch, call.Get(attr::kLhsContractingDims));
  const Dimensions rhs_paired =
      Concatenated(call.Get(attr::kRhsBatchDims), call.Get(attr::kRhsContractingDims));
  for (size_t i = 0; i < lhs_paired.size(); ++i) TieSizes(lhs[lhs_paired[i]], rhs[rhs_paired[i]]);
  live.result = Concatenated(Pick(lhs, batch), Pick(lhs, OtherDimensions(lhs.size(), lhs_paired)),
                             Pick(rhs, OtherDimensions(rhs.size(), rhs_paired)));
}

// Only the batch and the spatial sizes of the input shrink. Dead features count as zeros.
void ConvolutionRule(const Invocation& call, LiveSizes& live) {
  const ConvolutionDimensions& labels = call.Get(attr::kDimLabels);
  const Window& window = call.Get(attr::kWindow);
  Dimensions& input = live.operands[0];
  const IntSpan bounds = SizesOf(call.operand(0));
  live.operands[1] = Concatenated(SizesOf(call.operand(1)), {});
  input[labels.input_feature] = bounds[labels.input_feature];
  if (call.Get(attr::kBatchGroupCount) > 1) {
    input[labels.input_batch] = bounds[labels.input_batch];
  } else {
    live.result[labels.output_batch] = input[labels.input_batch];
  }
  for (size_t d = 0; d < window.size(); ++d) {
    live.result[labels.output_spatial[d]] =
        WindowOutputSize(window[d], input[labels.input_spatial[d]]);
  }
}

// Ties the dimensions of `windows`, which is the gathered result or an update, to those of the
// operand and the indices. An index vector always has its full length.
void TieWindows(const Invocation& call, IntSpan window_dims, IntSpan unspanned_dims,
                int64_t indices_at, LiveSizes& live, Dimensions& windows) {
  const Dimensions& operand = live.operands[0];
  const Dimensions spanned = OtherDimensions(operand.size(), unspanned_dims);
  for (size_t i = 0; i < window_dims.size(); ++i) {
    windows[window_dims[i]] = std::min(windows[window_dims[i]], operand[spanned[i]]);
  }
  Dimensions& indices = live.operands[indices_at];
  const int64_t vector_dim = call.Get(attr::kIndexVectorDim);
  if (vector_dim < static_cast<int64_t>(indices.size())) {
    indices[vector_dim] = SizesOf(call.operand(indices_at))[vector_dim];
  }
  const Dimensions index_batch = OtherDimensions(indices.size(), {vector_dim});
  const Dimensions window_batch = OtherDimensions(windows.size(), window_dims);
  for (size_t i = 0; i < index_batch.size(); ++i) {
    TieSizes(indices[index_batch[i]], windows[window_batch[i]]);
  }
}

void ScatterRule(const Invocation& call, LiveSizes& live) {
  const size_t count = live.operands.size() / 2;
  for (size_t i = 0; i < count; ++i) {
    if (SizesOf(call.operand(i)) != SizesOf(call.operand(0)) ||
        SizesOf(call.operand(count + 1 + i)) != SizesOf(call.operand(count + 1))) {
      live.has_rule = false;  // The kernel refuses this.
      return;
    }
  }
  live.result = TieFirst(live, count);
  const absl::Span<Dimensions> updates = absl::MakeSpan(live.operands).last(count);
  TieAll(updates);
  TieWindows(call, call.Get(attr::kUpdateWindowDims),
             Concatenated(call.Get(attr::kInsertedWindowDims), call.Get(attr::kInputBatchingDims)),
             count, live, updates[0]);
  TieAll(updates);
}

void BatchNormRule(const Invocation& call, LiveSizes& live) {
  Dimensions& x = live.operands[0];
  const bool has_gradient = call.instruction.Is(Opcode::kBatchNormGrad);
  const absl::Span<Dimensions> per_feature =
      absl::MakeSpan(live.operands).subspan(1, has_gradient ? 3 : 4);
  TieAll(per_feature);
  for (size_t d = 0; d < x.size(); ++d) {
    if (has_gradient) x[d] = std::min(x[d], live.operands[4][d]);
    if (static_cast<int64_t>(d) == call.Get(attr::kFeatureIndex)) TieSizes(x[d], per_feature[0][0]);
  }
  live.other_results = TieAll(per_feature);
  live.result = x;
  if (has_gradient) live.operands[4] = x;
}

void TriangularSolveRule(const Invocation& call, LiveSizes& live) {
  Dimensions& a = live.operands[0];
  Dimensions& b = live.operands[1];
  const size_t rows = a.size() - 2;
  for (size_t d = 0; d < rows; ++d) TieSizes(a[d], b[d]);
  int64_t& unknowns = b[call.Get(attr::kLeftSide) ? rows : rows + 1];
  a[rows] = a[rows + 1] = unknowns = std::min({a[rows], a[rows + 1], unknowns});
  live.result = b;
}

// A dimension that the result marks as dynamic follows the like-numbered one of the operands.
void FallbackRule(const Invocation& call, LiveSizes& live) {
  live.has_rule = false;
  const Shape result = call.first_array();
  for (size_t i = 0; i < live.operands.size(); ++i) {
    const IntSpan bounds = SizesOf(call.operand(i));
    for (size_t d = 0; d < std::min(bounds.size(), live.result.size()); ++d) {
      if (!result.is_dynamic_dimension(d) || bounds[d] != result.dimension(d)) continue;
      live.result[d] = std::min(live.result[d], live.operands[i][d]);
    }
  }
}

void ApplyRule(const Invocation& call, LiveSizes& live) {
  Dimensions& result = live.result;
  Dimensions& first = live.operands[0];
  const IntSpan dimensions = call.Get(attr::kDimensions);
  const size_t count = live.operands.size();
  switch (call.instruction.opcode()) {
    case Opcode::kMap:
    case Opcode::kSort:
      result = TieFirst(live, count);
      return;
    case Opcode::kDynamicUpdateSlice:
      for (size_t d = 0; d < first.size(); ++d) {
        live.operands[1][d] = std::min(live.operands[1][d], first[d]);
      }
      [[fallthrough]];
    case Opcode::kReverse:
    case Opcode::kSelectAndScatter:
      result = first;
      return;
    case Opcode::kCholesky:
      TieSizes(first[first.size() - 1], first[first.size() - 2]);
      result = first;
      return;
    case Opcode::kTriangularSolve:
      return TriangularSolveRule(call, live);
    case Opcode::kBroadcast:
      for (size_t d = 0; d < first.size(); ++d) {
        result[dimensions[d]] = std::min(result[dimensions[d]], first[d]);
      }
      return;
    case Opcode::kTranspose:
      result = Pick(first, dimensions);
      return;
    case Opcode::kDynamicSlice:
    case Opcode::kTopK:
      for (size_t d = 0; d < first.size(); ++d) result[d] = std::min(result[d], first[d]);
      return;
    case Opcode::kDynamicReshape:
      for (size_t d = 0; d < result.size(); ++d) {
        if (CountOf(call.operand(d + 1)) == 0) continue;
        result[d] = std::clamp<int64_t>(call.operand(d + 1).GetInt(0), 0, result[d]);
      }
      return;
    case Opcode::kReduce:
      TieFirst(live, count / 2);
      result = Pick(first, OtherDimensions(first.size(), dimensions));
      return;
    case Opcode::kReduceWindow:
      TieFirst(live, count / 2);
      for (size_t d = 0; d < first.size(); ++d) {
        result[d] = WindowOutputSize(call.Get(attr::kWindow)[d], first[d]);
      }
      return;
    case Opcode::kGather:
      return TieWindows(
          call, call.Get(attr::kOffsetDims),
          Concatenated(call.Get(attr::kCollapsedSliceDims), call.Get(attr::kOperandBatchingDims)),
          1, live, result);
    case Opcode::kScatter:
      return ScatterRule(call, live);
    case Opcode::kReshape:
      return ReshapeRule(call, live);
    case Opcode::kSlice:
      return SliceRule(call, live);
    case Opcode::kPad:
      return PadRule(call, live);
    case Opcode::kConcatenate:
      return ConcatenateRule(call, live);
    case Opcode::kDot:
      return DotRule(call, live);
    case Opcode::kConvolution:
      return ConvolutionRule(call, live);
    case Opcode::kBatchNormGrad:
    case Opcode::kBatchNormInference:
    case Opcode::kBatchNormTraining:
      return BatchNormRule(call, live);
    default:
      return FallbackRule(call, live);
  }
}

// A vector of start indices is read in full, whatever its run-time size.
bool IsStartIndices(Opcode opcode, size_t operand) {
  return (opcode == Opcode::kDynamicSlice && operand >= 1) ||
         (opcode == Opcode::kDynamicUpdateSlice && operand >= 2);
}

}  // namespace

LiveSizes FindLiveSizes(const Invocation& call) {
  const Opcode opcode = call.instruction.opcode();
  LiveSizes live = {.result = Concatenated(call.first_array().dimensions(), {})};
  for (size_t i = 0; i < call.operands.size(); ++i) {
    const Literal& operand = call.operand(i);
    const IntSpan sizes = IsStartIndices(opcode, i) ? SizesOf(operand) : operand.dynamic_sizes();
    live.operands.emplace_back(sizes.begin(), sizes.end());
  }
  if (IsElementwise(opcode)) {
    live.result = TieFirst(live, live.operands.size());
  } else {
    ApplyRule(call, live);
  }
  return live;
}

}  // namespace hlo::eval
