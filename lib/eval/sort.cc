// sort and topk. Both order positions within a row, and then move the elements.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/eval/accumulators.h"
#include "lib/eval/arrays.h"
#include "lib/eval/convert.h"
#include "lib/eval/evaluator.h"
#include "lib/eval/interpreter.h"
#include "lib/eval/kernels.h"
#include "lib/eval/loops.h"

namespace hlo::eval {
namespace {

using PositionLess = absl::FunctionRef<bool(int64_t, int64_t)>;

void SortByInsertion(absl::Span<int64_t> row, PositionLess less) {
  for (size_t sorted = 1; sorted < row.size(); ++sorted) {
    size_t low = 0;
    for (size_t rest = sorted; rest > 0;) {
      const size_t half = rest / 2;
      if (less(row[sorted], row[low + half])) {
        rest = half;
      } else {
        low += half + 1;
        rest -= half + 1;
      }
    }
    std::rotate(row.begin() + low, row.begin() + sorted, row.begin() + sorted + 1);
  }
}

// XLA's own stable sort. Unlike std::stable_sort it is safe with a comparator that is no strict
// weak order, such as LT on NaNs, and then gives XLA's result.
void SortByMerging(absl::Span<int64_t> row, std::vector<int64_t>& scratch, PositionLess less) {
  if (row.size() < 9) return SortByInsertion(row, less);
  const size_t middle = row.size() / 2;
  SortByMerging(row.first(middle), scratch, less);
  SortByMerging(row.subspan(middle), scratch, less);
  scratch.assign(row.begin(), row.begin() + middle);
  for (size_t left = 0, right = middle, next = 0; left < middle; ++next) {
    const bool takes_right = right < row.size() && less(row[right], scratch[left]);
    row[next] = takes_right ? row[right++] : scratch[left++];
  }
}

// An array of `sizes` whose element i is element `positions[i]` of `array`.
Literal ElementsAt(const Literal& array, IntSpan positions, IntSpan sizes) {
  Literal result = Literal::Zeros(Shape::Array(TypeOf(array), sizes));
  const int64_t width = WidthOf(array);
  const std::byte* source = AddressOf(array);
  std::byte* target = MutableAddressOf(result);
  for (size_t i = 0; i < positions.size(); ++i) {
    std::memcpy(target + i * width, source + positions[i] * width, width);
  }
  return result;
}

// The positions of the elements of `rows`, with those of each row in sorted order.
absl::StatusOr<std::vector<int64_t>> SortedPositions(Values rows, ScalarFunction& comparator) {
  std::vector<Literal> sides;
  for (const Literal& array : rows) sides.insert(sides.end(), 2, array);
  sides = AsArguments(sides, comparator);
  Addresses arguments(sides.size());
  absl::Status status;
  const auto less = [&](int64_t a, int64_t b) {
    for (size_t i = 0; i < sides.size(); ++i) arguments[i] = AddressOf(sides[i], i % 2 ? b : a);
    std::byte verdict{0};
    if (status.ok()) status = comparator.Call(arguments, {&verdict}, 1);
    return verdict != std::byte{0};
  };
  std::vector<int64_t> positions(CountOf(rows[0]));
  std::iota(positions.begin(), positions.end(), int64_t{0});
  std::vector<int64_t> scratch;
  const size_t length = SizesOf(rows[0]).back();
  for (size_t start = 0; start < positions.size(); start += length) {
    SortByMerging(absl::MakeSpan(positions).subspan(start, length), scratch, less);
    HLO_RETURN_IF_ERROR(status);
  }
  return positions;
}

// An s64 array whose elements are ordered as those of `array`, floats in their total order.
Literal SortKeys(const Literal& array) {
  const ElementType type = ComputeType(TypeOf(array));
  const Literal wide = ConvertTo(array, type);
  Literal keys = Literal::Zeros(wide.shape().WithElementType(ElementType::kS64));
  const absl::Span<int64_t> key = keys.mutable_data<int64_t>();
  for (size_t i = 0; i < key.size(); ++i) {
    if (type == ElementType::kF32) {
      key[i] = TotalOrderKey(wide.data<float>()[i]);
    } else if (type == ElementType::kF64) {
      key[i] = TotalOrderKey(wide.data<double>()[i]);
    } else {
      key[i] = wide.data<int64_t>()[i] ^ (IsSigned(type) ? 0 : INT64_MIN);
    }
  }
  return keys;
}

absl::Status AffordSort(const Invocation& call, Values arrays, int64_t dimension,
                        const ScalarFunction& comparator) {
  const auto elements = static_cast<double>(CountOf(arrays[0]));
  const double comparisons = elements * std::log2(SizesOf(arrays[0])[dimension]);
  return call.Afford(
      {.work = comparator.Work(comparisons, comparisons) + 8 * comparisons * arrays.size(),
       .bytes = 2 * sizeof(int64_t) * elements + ByteSize(call.shape)});
}

// The value of a top-k, from the positions in its operand of the elements that it has chosen.
Literal ValuesAndIndices(const Invocation& call, IntSpan best) {
  const IntSpan sizes = call.first_array().dimensions();
  const int64_t length = SizesOf(call.operand(0)).back();
  Literal indices = Literal::Zeros(Shape::Array(ElementType::kS32, sizes));
  for (size_t i = 0; i < best.size(); ++i) indices.SetInt(i, best[i] % length);
  return Literal::Tuple({ElementsAt(call.operand(0), best, sizes), std::move(indices)});
}

Result TopKInTotalOrder(const Invocation& call, bool largest) {
  const Literal& operand = call.operand(0);
  if (IsComplex(TypeOf(operand))) return NoValue("complex numbers have no order");
  const int64_t k = call.first_array().dimensions().back();
  const int64_t length = SizesOf(operand).back();
  HLO_RETURN_IF_ERROR(call.Afford({.work = 4 * std::log2(k + 1.0) * CountOf(operand),
                                   .bytes = 4 * BytesAs(operand, ElementType::kS64)}));

  const Literal key_array = SortKeys(operand);
  const absl::Span<const int64_t> keys = key_array.data<int64_t>();
  const auto is_better = [&](int64_t a, int64_t b) {
    return keys[a] == keys[b] ? a < b : (keys[a] > keys[b]) == largest;
  };
  std::vector<int64_t> best;
  std::vector<int64_t> row(length);
  for (int64_t start = 0; start < CountOf(operand); start += length) {
    std::iota(row.begin(), row.end(), start);
    std::partial_sort(row.begin(), row.begin() + k, row.end(), is_better);
    best.insert(best.end(), row.begin(), row.begin() + k);
  }
  return ValuesAndIndices(call, best);
}

}  // namespace

Result EvaluateSort(const Invocation& call) {
  const int64_t dimension = call.dimension();
  if (dimension < 0) return Error("its dimension is negative");
  ScalarFunction& comparator = call.interpreter.AsScalarFunction(*call.instruction.callee());
  HLO_RETURN_IF_ERROR(AffordSort(call, call.operands, dimension, comparator));

  const Dimensions order =
      Concatenated(OtherDimensions(call.first_array().rank(), {dimension}), {dimension});
  std::vector<Literal> rows;
  for (const Literal& operand : call.operands) rows.push_back(Transposed(operand, order));
  HLO_ASSIGN_OR_RETURN(const std::vector<int64_t> positions, SortedPositions(rows, comparator));
  for (Literal& array : rows) {
    array = Untransposed(ElementsAt(array, positions, SizesOf(array)), order);
  }
  return call.Bundle(std::move(rows));
}

Result EvaluateTopK(const Invocation& call) {
  return TopKInTotalOrder(call, call.Get(attr::kLargest));
}

// The first k of a stable sort by the call's comparator, or the largest if it has none.
Result EvaluateTopKCall(const Invocation& call) {
  if (call.instruction.callees().empty()) return TopKInTotalOrder(call, /*largest=*/true);
  const Literal& operand = call.operand(0);
  const int64_t length = SizesOf(operand).back();
  ScalarFunction& comparator = call.interpreter.AsScalarFunction(*call.instruction.callee());
  HLO_RETURN_IF_ERROR(AffordSort(call, call.operands, operand.shape().rank() - 1, comparator));
  std::vector<Literal> rows = {operand};
  if (call.instruction.callee()->parameter_count() > 2) {
    Literal& indices =
        rows.emplace_back(Literal::Zeros(Shape::Array(ElementType::kS32, SizesOf(operand))));
    for (int64_t i = 0; i < CountOf(indices); ++i) indices.SetInt(i, i % length);
  }
  HLO_ASSIGN_OR_RETURN(const std::vector<int64_t> positions, SortedPositions(rows, comparator));
  const int64_t k = call.first_array().dimensions().back();
  std::vector<int64_t> best;
  for (auto row = positions.begin(); row != positions.end(); row += length) {
    best.insert(best.end(), row, row + k);
  }
  return ValuesAndIndices(call, best);
}

}  // namespace hlo::eval
