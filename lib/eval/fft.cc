// fft, in c128 and one dimension at a time.

#include <algorithm>
#include <complex>

#include "lib/eval/arrays.h"
#include "lib/eval/convert.h"
#include "lib/eval/eigen/dense.h"
#include "lib/eval/kernels.h"

namespace hlo::eval {
namespace {

// What a transform of this length takes for each element.
double SumOfPrimeFactors(int64_t length) {
  double sum = 0;
  for (int64_t factor = 2; factor <= length / factor; ++factor) {
    for (; length % factor == 0; length /= factor) sum += static_cast<double>(factor);
  }
  return sum + static_cast<double>(length);
}

absl::Status AffordFft(const Invocation& call, IntSpan sizes, IntSpan lengths) {
  double elements = 1;
  for (const int64_t size : sizes) elements *= static_cast<double>(size);
  const double copied = elements + CountOf(call.operand(0));
  // This comes first, since it bounds the lengths that are factored below.
  HLO_RETURN_IF_ERROR(
      call.Afford({.work = copied, .bytes = 3 * sizeof(std::complex<double>) * copied}));
  double work = 0;
  for (const int64_t length : lengths) work += 2 * elements * SumOfPrimeFactors(length);
  return call.Afford({.work = work});
}

Literal TransformedAlong(const Literal& array, int64_t dimension, FourierDirection direction) {
  const Dimensions order =
      Concatenated(OtherDimensions(array.shape().rank(), {dimension}), {dimension});
  Literal rows = Transposed(array, order);
  const int64_t length = SizesOf(rows).back();
  TransformRows(direction, rows.mutable_data<std::complex<double>>().data(), CountOf(rows) / length,
                length);
  return Untransposed(rows, order);
}

// Rebuilds the second half of each row, as in the spectrum of a real signal.
void MirrorRows(Literal& array) {
  const size_t length = SizesOf(array).back();
  const absl::Span<std::complex<double>> data = array.mutable_data<std::complex<double>>();
  for (size_t start = 0; start < data.size(); start += length) {
    for (size_t k = length / 2 + 1; k < length; ++k) {
      data[start + k] = std::conj(data[start + length - k]);
    }
  }
}

}  // namespace

// Where the sizes differ from the lengths, the input and the output are cut off or padded.
Result EvaluateFft(const Invocation& call) {
  const IntList& lengths = call.Get(attr::kFftLength);
  if (*std::min_element(lengths.begin(), lengths.end()) <= 0) {
    return Error("its lengths must be positive");
  }
  const int64_t rank = call.shape.rank();
  const int64_t batch_rank = rank - static_cast<int64_t>(lengths.size());
  const Dimensions sizes = Concatenated(call.shape.dimensions().first(batch_rank), lengths);
  HLO_RETURN_IF_ERROR(AffordFft(call, sizes, lengths));

  const FftType type = call.Get(attr::kFftType);
  const FourierDirection direction = type == FftType::kFft || type == FftType::kRfft
                                         ? FourierDirection::kForward
                                         : FourierDirection::kInverse;
  Literal data = Resized(ConvertTo(call.operand(0), ElementType::kC128), sizes);
  for (int64_t d = batch_rank; d < rank; ++d) {
    if (type == FftType::kIrfft && d == rank - 1) MirrorRows(data);
    data = TransformedAlong(data, d, direction);
  }
  return ConvertTo(Resized(data, call.shape.dimensions()), call.shape.element_type());
}

}  // namespace hlo::eval
