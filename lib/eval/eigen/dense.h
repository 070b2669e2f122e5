// The dense numerical routines, which Eigen provides. This folder is the only one that includes it,
// since it is slow to compile.

#pragma once

#include <complex>
#include <cstdint>

#include "lib/types/element_type.h"

namespace hlo::eval {

// Row-major matrices whose rows are `stride` elements apart.
struct MatrixProduct {
  int64_t rows;
  int64_t depth;
  int64_t columns;
  const void* lhs;
  int64_t lhs_stride;
  const void* rhs;  // Its rows are adjacent.
  void* sum;
  int64_t sum_stride;
};

// `sum += lhs * rhs`, in a compute type. Integers wrap.
void AddProduct(ElementType type, const MatrixProduct& product);
// The same for a diagonal `rhs`, which is given as one row.
void AddDiagonalProduct(ElementType type, const MatrixProduct& product);

// These take column-major matrices of f64 or c128, and read only the lower triangle of `a`.

// Puts Cholesky's factor into that triangle. False if `a` is not positive definite.
bool FactorLower(ElementType type, void* a, int64_t order);
// Replaces `b` by the x for which `a * x = b`.
void SolveLower(ElementType type, const void* a, int64_t order, void* b, int64_t columns);

enum class FourierDirection : uint8_t { kForward, kInverse };

// Transforms each of `rows` adjacent rows in place. The inverse divides by the length.
void TransformRows(FourierDirection direction, std::complex<double>* data, int64_t rows,
                   int64_t length);

}  // namespace hlo::eval
