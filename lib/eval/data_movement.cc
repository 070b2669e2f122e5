// The opcodes that rearrange elements without looking at them, and iota.

#include <algorithm>
#include <numeric>

#include "lib/eval/arrays.h"
#include "lib/eval/convert.h"
#include "lib/eval/kernels.h"

namespace hlo::eval {
namespace {

// Where a slice of `sizes` begins in an array, once each start is clamped so that it fits.
// `starts` holds one scalar for each dimension, or one vector.
int64_t ClampedOrigin(Values starts, IntSpan array_sizes, IntSpan sizes) {
  const Dimensions strides = RowMajorStrides(array_sizes);
  int64_t origin = 0;
  for (size_t d = 0; d < sizes.size(); ++d) {
    const int64_t start = starts.size() == 1 ? starts[0].GetInt(d) : starts[d].GetInt(0);
    origin += std::clamp<int64_t>(start, 0, array_sizes[d] - sizes[d]) * strides[d];
  }
  return origin;
}

// The elements of one dimension that negative padding does not cut off.
struct PadSurvivors {
  int64_t first = 0;
  int64_t count = 0;
  int64_t position = 0;  // Of the first, in the result.
  int64_t step = 0;
};

PadSurvivors SurvivorsOf(PaddingDimension padding, int64_t size, int64_t padded_size) {
  const __int128_t low = padding.low;
  const __int128_t step = std::max<__int128_t>(__int128_t{padding.interior} + 1, 1);
  const __int128_t first = low < 0 ? (step - 1 - low) / step : 0;
  const __int128_t position = low + first * step;
  if (first >= size || position >= padded_size) return {};
  const __int128_t count = std::min(size - first, (padded_size - 1 - position) / step + 1);
  return {static_cast<int64_t>(first), static_cast<int64_t>(count), static_cast<int64_t>(position),
          count > 1 ? static_cast<int64_t>(step) : 0};
}

}  // namespace

Result EvaluateBroadcast(const Invocation& call) {
  const IntList& dimensions = call.Get(attr::kDimensions);
  const Dimensions operand_strides = RowMajorStrides(SizesOf(call.operand(0)));
  Dimensions strides(call.shape.rank(), 0);
  for (size_t d = 0; d < dimensions.size(); ++d) strides[dimensions[d]] += operand_strides[d];
  return ReadBox(call.operand(0), call.shape.dimensions(), strides);
}

Result EvaluateIota(const Invocation& call) {
  const int64_t dimension = call.Get(attr::kIotaDimension);
  const ElementType type = call.shape.element_type();
  const int64_t length = call.shape.dimension(dimension);
  HLO_RETURN_IF_ERROR(call.Afford({.bytes = (8.0 + ByteWidth(type)) * length}));
  Literal line = Literal::Zeros(Shape::Array(ElementType::kS64, {length}));
  const absl::Span<int64_t> indices = line.mutable_data<int64_t>();
  std::iota(indices.begin(), indices.end(), int64_t{0});
  Dimensions strides(call.shape.rank(), 0);
  strides[dimension] = 1;
  return ReadBox(ConvertTo(line, type), call.shape.dimensions(), strides);
}

// Run-time sizes can make the two counts differ. Then the last elements are dropped, or zero.
Result EvaluateReshape(const Invocation& call) {
  Literal value = call.operand(0);
  if (CountOf(value) != call.shape.element_count()) {
    value = Resized(value.WithShape(Shape::Array(TypeOf(value), {CountOf(value)})),
                    {call.shape.element_count()});
  }
  return value.WithShape(call.shape.WithElementType(TypeOf(value)));
}

Result EvaluateTranspose(const Invocation& call) {
  // Each element of a large array may be a cache miss.
  HLO_RETURN_IF_ERROR(call.Afford({.work = 7 * ElementCount(call.shape)}));
  return Transposed(call.operand(0), call.Get(attr::kDimensions));
}

Result EvaluateReverse(const Invocation& call) {
  return Reversed(call.operand(0), call.Get(attr::kDimensions));
}

Result EvaluateSlice(const Invocation& call) {
  const SliceRanges& ranges = call.Get(attr::kSlice);
  Dimensions strides = RowMajorStrides(SizesOf(call.operand(0)));
  int64_t origin = 0;
  for (size_t d = 0; d < ranges.size(); ++d) {
    origin += ranges[d].start * strides[d];
    if (call.shape.dimension(d) > 1) strides[d] *= ranges[d].stride;
  }
  return ReadBox(call.operand(0), call.shape.dimensions(), strides, origin);
}

Result EvaluateDynamicSlice(const Invocation& call) {
  const IntSpan array_sizes = SizesOf(call.operand(0));
  const IntSpan sizes = call.shape.dimensions();
  return ReadBox(call.operand(0), sizes, RowMajorStrides(array_sizes),
                 ClampedOrigin(call.operands.subspan(1), array_sizes, sizes));
}

Result EvaluateDynamicUpdateSlice(const Invocation& call) {
  Literal result = call.operand(0);
  const Literal update = ConvertTo(call.operand(1), TypeOf(result));
  WriteBox(update, result, RowMajorStrides(SizesOf(result)),
           ClampedOrigin(call.operands.subspan(2), SizesOf(result), SizesOf(update)));
  return result;
}

Result EvaluateConcatenate(const Invocation& call) {
  HLO_RETURN_IF_ERROR(call.Afford({.work = kStartupWork / 4 * call.operands.size()}));
  const int64_t dimension = call.dimension();
  const Dimensions strides = RowMajorStrides(call.shape.dimensions());
  Literal result = Literal::Zeros(call.shape);
  int64_t position = 0;
  for (const Literal& part : call.operands) {
    WriteBox(ConvertTo(part, TypeOf(result)), result, strides, position * strides[dimension]);
    position += SizesOf(part)[dimension];
  }
  return result;
}

Result EvaluatePad(const Invocation& call) {
  const Literal& operand = call.operand(0);
  const ElementType type = call.shape.element_type();
  const Padding& padding = call.Get(attr::kPadding);
  const Dimensions operand_strides = RowMajorStrides(SizesOf(operand));
  Dimensions strides = RowMajorStrides(call.shape.dimensions());
  Dimensions counts;
  int64_t from = 0;
  int64_t to = 0;
  for (size_t d = 0; d < padding.size(); ++d) {
    const PadSurvivors kept = SurvivorsOf(padding[d], SizesOf(operand)[d], call.shape.dimension(d));
    counts.push_back(kept.count);
    from += kept.first * operand_strides[d];
    to += kept.position * strides[d];
    strides[d] *= kept.step;
  }
  Literal kept = operand;
  if (IntSpan(counts) != SizesOf(operand)) kept = ReadBox(operand, counts, operand_strides, from);
  Literal result = Filled(ConvertTo(call.operand(1), type), call.shape.dimensions());
  WriteBox(ConvertTo(kept, type), result, strides, to);
  return result;
}

}  // namespace hlo::eval
