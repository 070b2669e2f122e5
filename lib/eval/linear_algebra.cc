// cholesky and triangular-solve, in double precision. Every variant is rearranged into the one
// that dense.h offers: a lower triangle, in column-major order.

#include <cmath>
#include <complex>
#include <limits>
#include <utility>

#include "lib/eval/arrays.h"
#include "lib/eval/convert.h"
#include "lib/eval/eigen/dense.h"
#include "lib/eval/kernels.h"

namespace hlo::eval {
namespace {

Literal InDoublePrecision(const Literal& array) {
  return ConvertTo(array, IsComplex(TypeOf(array)) ? ElementType::kC128 : ElementType::kF64);
}

// Also turns row-major matrices into column-major ones, and back.
Literal EachMatrixTransposed(const Literal& matrices) {
  Dimensions order = OtherDimensions(matrices.shape().rank(), {});
  std::swap(order[order.size() - 1], order[order.size() - 2]);
  return Transposed(matrices, order);
}

absl::Status AffordElimination(const Invocation& call) {
  const Literal& a = call.operand(0);
  const double elements = ElementCount(call.shape) + CountOf(a);
  return call.Afford({.work = ElementCount(call.shape) * SizesOf(a).back() + 20 * elements,
                      .bytes = 2 * sizeof(std::complex<double>) * elements});
}

// The column-major matrices m for which `m * x = b` must be solved; from the right, that is for
// the transposes of x and b.
Literal SystemMatrices(const Invocation& call, bool transposes_a) {
  Literal a = InDoublePrecision(call.operand(0));
  const int64_t order = SizesOf(a).back();
  if (call.Get(attr::kTransposeA) == TransposeKind::kAdjoint && IsComplex(TypeOf(a))) {
    for (std::complex<double>& z : a.mutable_data<std::complex<double>>()) z = std::conj(z);
  }
  if (call.Get(attr::kUnitDiagonal)) {
    for (int64_t row = 0; row < CountOf(a) / order; ++row) {
      a.SetDouble(row * order + row % order, 1);
    }
  }
  return transposes_a ? a : EachMatrixTransposed(a);
}

}  // namespace

// An upper triangle read in column-major order is the lower one of the conjugate, whose factor read
// back in row-major order is U.
Result EvaluateCholesky(const Invocation& call) {
  HLO_RETURN_IF_ERROR(AffordElimination(call));
  const bool lower = call.Get(attr::kLower);
  Literal a = InDoublePrecision(call.operand(0));
  if (lower) a = EachMatrixTransposed(a);
  const int64_t order = SizesOf(a).back();
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  for (int64_t start = 0; start < CountOf(a); start += order * order) {
    const bool is_definite = FactorLower(TypeOf(a), MutableAddressOf(a, start), order);
    for (int64_t i = 0; i < order * order; ++i) {
      if (!is_definite) {
        a.SetComplex(start + i, {kNan, kNan});
      } else if (i % order < i / order) {
        a.SetDouble(start + i, 0);
      }
    }
  }
  return ConvertTo(lower ? EachMatrixTransposed(a) : a, call.shape.element_type());
}

Result EvaluateTriangularSolve(const Invocation& call) {
  HLO_RETURN_IF_ERROR(AffordElimination(call));
  const bool left_side = call.Get(attr::kLeftSide);
  const bool transposes_a = (call.Get(attr::kTransposeA) != TransposeKind::kNone) == left_side;
  Literal a = SystemMatrices(call, transposes_a);
  Literal x = InDoublePrecision(call.operand(1));
  if (left_side) x = EachMatrixTransposed(x);

  // Numbering the unknowns backwards makes an upper triangle a lower one.
  const bool is_upper = call.Get(attr::kLower) == transposes_a;
  const int64_t last = call.shape.rank() - 1;
  if (is_upper) {
    a = Reversed(a, {last - 1, last});
    x = Reversed(x, {last});
  }
  const int64_t order = SizesOf(x)[last];
  const int64_t columns = SizesOf(x)[last - 1];
  for (int64_t batch = 0; batch < CountOf(x) / (order * columns); ++batch) {
    SolveLower(TypeOf(x), AddressOf(a, batch * order * order), order,
               MutableAddressOf(x, batch * order * columns), columns);
  }
  if (is_upper) x = Reversed(x, {last});
  return ConvertTo(left_side ? EachMatrixTransposed(x) : x, call.shape.element_type());
}

}  // namespace hlo::eval
