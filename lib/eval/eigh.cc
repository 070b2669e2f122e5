// The custom call `Eigh`, by Jacobi rotations. The sign of an eigenvector is free, and depends on
// the method. Rotating the same pairs in the same order as XLA gives XLA's signs, so that values
// can be compared; a library's solver would not.

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <string_view>
#include <vector>

#include "lib/eval/complex_matrix.h"
#include "lib/eval/convert.h"
#include "lib/eval/custom_calls.h"
#include "lib/eval/kernels.h"

namespace hlo::eval {
namespace {

// Mirrors the triangle that counts into the other.
void MakeHermitian(ComplexMatrix a, bool lower) {
  for (int64_t i = 0; i < a.rows(); ++i) {
    a(i, i) = a(i, i).real();
    for (int64_t j = 0; j < i; ++j) {
      (lower ? a(j, i) : a(i, j)) = std::conj(lower ? a(i, j) : a(j, i));
    }
  }
}

// The norm of what lies off the diagonal, as a part of the whole norm. NaN if that is not finite.
double OffDiagonalShare(ComplexMatrix a) {
  double on = 0;
  double off = 0;
  for (int64_t i = 0; i < a.rows(); ++i) {
    on = std::hypot(on, a(i, i).real());
    for (int64_t j = 0; j < a.columns(); ++j) {
      if (j != i) off = std::hypot(off, std::abs(a(i, j)));
    }
  }
  const double whole = std::hypot(on, off);
  if (!std::isfinite(whole)) return std::numeric_limits<double>::quiet_NaN();
  return whole == 0 ? 0 : off / whole;
}

// Makes a(p, q) zero by the smaller of the two rotations that do so, and turns `vectors` with it.
void RotatePair(ComplexMatrix a, ComplexMatrix vectors, int64_t p, int64_t q) {
  const double coupling = std::abs(a(p, q));
  if (coupling == 0) return;
  const double tau = (a(q, q).real() - a(p, p).real()) / (2 * coupling);
  const double tangent = (tau >= 0 ? 1 : -1) / (std::abs(tau) + std::hypot(1.0, tau));
  const double cosine = 1 / std::hypot(1.0, tangent);
  const std::complex<double> sine = tangent * cosine * std::conj(a(p, q)) / coupling;
  const auto turn = [cosine](std::complex<double>& x, std::complex<double>& y,
                             std::complex<double> s) {
    const std::complex<double> old_x = x;
    x = cosine * x - s * y;
    y = std::conj(s) * old_x + cosine * y;
  };
  for (int64_t i = 0; i < a.rows(); ++i) turn(a(p, i), a(q, i), std::conj(sine));
  for (int64_t i = 0; i < a.rows(); ++i) {
    turn(a(i, p), a(i, q), sine);
    turn(vectors(i, p), vectors(i, q), sine);
  }
  a(p, q) = a(q, p) = 0;
}

// Rotates each pair once, as in a round-robin tournament: the seats form a ring in which each faces
// its opponent, and all but the first move on after each round. An odd order adds an empty seat.
void SweepPairs(ComplexMatrix a, ComplexMatrix vectors) {
  const int64_t half = (a.rows() + 1) / 2;
  Dimensions ring = Sequence(0, 2 * half);
  std::reverse(ring.begin() + half, ring.end());
  for (int64_t round = 1; round < 2 * half; ++round) {
    for (int64_t seat = 0; seat < half; ++seat) {
      const int64_t p = ring[seat];
      const int64_t q = ring[2 * half - 1 - seat];
      if (std::max(p, q) < a.rows()) RotatePair(a, vectors, p, q);
    }
    std::rotate(ring.begin() + 1, ring.end() - 1, ring.end());
  }
}

// Leaves the eigenvalues on the diagonal of `a`. All is NaN if an element is not finite.
absl::Status Diagonalize(const Invocation& call, const EighConfig& config, ComplexMatrix a,
                         ComplexMatrix vectors) {
  const int64_t order = a.rows();
  MakeHermitian(a, config.lower != 0);
  for (int64_t i = 0; i < order; ++i) vectors(i, i) = 1;
  double share = OffDiagonalShare(a);
  for (int64_t sweep = 0; sweep < config.sweeps && share > config.tolerance; ++sweep) {
    HLO_RETURN_IF_ERROR(call.Afford({.work = kStartupWork + 12 * std::pow(order, 3)}));
    SweepPairs(a, vectors);
    share = OffDiagonalShare(a);
  }
  if (std::isnan(share)) {
    for (const ComplexMatrix matrix : {a, vectors}) {
      std::fill_n(&matrix(0, 0), order * order, std::complex<double>(share, share));
    }
  }
  return absl::OkStatus();
}

}  // namespace

Result EvaluateEigh(const Invocation& call) {
  const absl::StatusOr<EighConfig> read = ReadEighConfig(call.instruction);
  if (!read.ok()) return NoValue(MessageOf(read.status()));
  const EighConfig& config = *read;
  const Literal& operand = call.operand(0);
  HLO_RETURN_IF_ERROR(call.Afford(
      {.work = 50 * ElementCount(call.shape), .bytes = 2 * BytesAs(operand, ElementType::kC128)}));
  Literal matrices = ConvertTo(operand, ElementType::kC128);
  Literal rotations = ComplexZeros(operand.shape());
  Literal vectors = Literal::Zeros(call.shape.element(0));
  Literal values = Literal::Zeros(call.shape.element(1));
  for (int64_t batch = 0; batch < ComplexMatrix::CountIn(matrices); ++batch) {
    const ComplexMatrix a(matrices, batch);
    const ComplexMatrix v(rotations, batch);
    HLO_RETURN_IF_ERROR(Diagonalize(call, config, a, v));
    const int64_t order = a.rows();
    Dimensions columns = Sequence(0, order);
    if (config.sorts != 0) {
      std::stable_sort(columns.begin(), columns.end(),
                       [&](int64_t i, int64_t j) { return a(i, i).real() < a(j, j).real(); });
    }
    for (int64_t i = 0; i < order; ++i) {
      const int64_t row = batch * order + i;
      values.SetDouble(row, a(columns[i], columns[i]).real());
      for (int64_t j = 0; j < order; ++j) vectors.SetComplex(row * order + j, v(i, columns[j]));
    }
  }
  return Literal::Tuple({std::move(vectors), std::move(values)});
}

}  // namespace hlo::eval
