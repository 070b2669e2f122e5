// The custom calls `Qr` and `ProductOfElementaryHouseholderReflectors`, with the packing and the
// signs of LAPACK's geqrf and orgqr. Reflector j is I - tau v v^H, where v is 1 in row j and is
// stored below that, in column j.

#include <cmath>
#include <complex>

#include "lib/eval/complex_matrix.h"
#include "lib/eval/convert.h"
#include "lib/eval/kernels.h"

namespace hlo::eval {
namespace {

absl::Status AffordReflections(const Invocation& call, int64_t count) {
  const auto elements = static_cast<double>(CountOf(call.operand(0)));
  return call.Afford({.work = (8.0 * static_cast<double>(count) + 20) * elements,
                      .bytes = 2 * BytesAs(call.operand(0), ElementType::kC128)});
}

// Multiplies the columns of `target` from `first` on by reflector j of `packed`.
void Reflect(ComplexMatrix packed, int64_t j, std::complex<double> tau, ComplexMatrix target,
             int64_t first) {
  for (int64_t column = first; column < target.columns(); ++column) {
    std::complex<double> along = target(j, column);
    for (int64_t i = j + 1; i < target.rows(); ++i) {
      along += std::conj(packed(i, j)) * target(i, column);
    }
    along *= tau;
    target(j, column) -= along;
    for (int64_t i = j + 1; i < target.rows(); ++i) target(i, column) -= packed(i, j) * along;
  }
}

// Replaces column j, from the diagonal down, by R's entry and by v. Returns tau.
std::complex<double> MakeReflector(ComplexMatrix a, int64_t j) {
  const std::complex<double> alpha = a(j, j);
  double below = 0;
  for (int64_t i = j + 1; i < a.rows(); ++i) below = std::hypot(below, std::abs(a(i, j)));
  if (below == 0 && alpha.imag() == 0) return 0;
  const double norm = std::hypot(std::abs(alpha), below);
  const double beta = alpha.real() < 0 ? norm : -norm;
  for (int64_t i = j + 1; i < a.rows(); ++i) a(i, j) /= alpha - beta;
  a(j, j) = beta;
  return (beta - alpha) / beta;
}

}  // namespace

Result EvaluateQr(const Invocation& call) {
  const int64_t count = call.shape.element(1).dimensions().back();
  HLO_RETURN_IF_ERROR(AffordReflections(call, count));
  Literal packed = ConvertTo(call.operand(0), ElementType::kC128);
  Literal scales = ComplexZeros(call.shape.element(1));
  for (int64_t batch = 0; batch < ComplexMatrix::CountIn(packed); ++batch) {
    const ComplexMatrix a(packed, batch);
    for (int64_t j = 0; j < count; ++j) {
      const std::complex<double> tau = MakeReflector(a, j);
      scales.SetComplex(batch * count + j, tau);
      Reflect(a, j, std::conj(tau), a, j + 1);
    }
  }
  const ElementType type = TypeOf(call.operand(0));
  return Literal::Tuple({ConvertTo(packed, type), ConvertTo(scales, type)});
}

Result EvaluateReflectorProduct(const Invocation& call) {
  const Literal& scales = call.operand(1);
  const int64_t count = SizesOf(scales).back();
  HLO_RETURN_IF_ERROR(AffordReflections(call, count));
  Literal packed = ConvertTo(call.operand(0), ElementType::kC128);
  Literal product = ComplexZeros(call.shape);
  for (int64_t batch = 0; batch < ComplexMatrix::CountIn(packed); ++batch) {
    const ComplexMatrix q(product, batch);
    for (int64_t j = 0; j < q.columns(); ++j) q(j, j) = 1;
    for (int64_t j = count - 1; j >= 0; --j) {
      Reflect({packed, batch}, j, scales.GetComplex(batch * count + j), q, j);
    }
  }
  return ConvertTo(product, call.shape.element_type());
}

}  // namespace hlo::eval
